/* Questions for LLVM's inliner, put as calls between empty functions. */
#ifndef IMPORTER_TRIAL_H
#define IMPORTER_TRIAL_H

#include "importer/unit.h"

enum trial_answer { TRIAL_SILENT, TRIAL_PRICED, TRIAL_NEVER };

struct trial_result {
    enum trial_answer answer;
    int32_t cost, threshold;
};

/* Gives the empty function of one kind its attributes. */
typedef void trial_dresser(LLVMValueRef function, uint32_t kind, void *data);

/*
 * Has a function of each kind call one of each kind, for the target of `like`. Gives the results, to be
 * freed, at [caller * kinds + callee]; NULL if LLVM failed.
 */
struct trial_result *trial_run(struct unit *unit, LLVMModuleRef like, uint32_t kinds, trial_dresser *dress,
                               void *data);

/* Fails unless two calls whose fate is known come out right, as they would not if LLVM's wording changed. */
bool trial_check_llvm(struct unit *unit);

#endif
