/* The loaded LLVM may lack some of the targets that the importer's headers name. These then stand in. */
#define STAND_IN(name)                                                                                       \
    __attribute__((weak)) void LLVMInitialize##name(void)                                                    \
    {                                                                                                        \
    }

#define LLVM_TARGET(name)                                                                                    \
    STAND_IN(name##TargetInfo)                                                                               \
    STAND_IN(name##Target) STAND_IN(name##TargetMC) STAND_IN(name##AsmPrinter) STAND_IN(name##AsmParser)
#include <llvm/Config/Targets.def>
