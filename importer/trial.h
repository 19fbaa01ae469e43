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
typedef void trial_setup(LLVMValueRef function, uint32_t kind, void *data);

/*
 * Makes a function of each kind call one of each kind, and asks the inliner about every call. The target is
 * that of `like`, which may be NULL. Gives the results, to be freed, at [caller * kinds + callee]; NULL if
 * LLVM failed.
 */
struct trial_result *trial_run(struct unit *unit, LLVMModuleRef like, uint32_t kinds, trial_setup *set_up,
                               void *data);

/*
 * Checks the answers for two calls whose outcome is known, and so fails if the wording of LLVM's remarks has
 * changed.
 */
bool trial_check_llvm(struct unit *unit);

#endif
