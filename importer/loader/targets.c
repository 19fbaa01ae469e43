/* The loaded LLVM may lack some of the targets that the importer's headers name, so each is looked up. */
#include "importer/targets.h"

#include <dlfcn.h>
#include <glib.h>

typedef void initializer(void);

void targets_start(void)
{
    static const char *const targets[] = {
#define LLVM_TARGET(name) #name,
#include <llvm/Config/Targets.def>
    };
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"};
    for (size_t t = 0; t < G_N_ELEMENTS(targets); t++) {
        for (size_t p = 0; p < G_N_ELEMENTS(parts); p++) {
            g_autofree char *name = g_strconcat("LLVMInitialize", targets[t], parts[p], NULL);
            initializer *start = (initializer *)dlsym(RTLD_DEFAULT, name);
            if (start)
                start();
        }
    }
}
