/* All that `verify` compares: each inliner at each step, the modules of the link, and the binary. */
#ifndef SIM_VERIFY_VERIFICATION_H
#define SIM_VERIFY_VERIFICATION_H

#include "sim/verify/agreement.h"
#include "sim/verify/binary_check.h"

struct inliner_check {
    unsigned steps;                     /* of enum step_set: those that the remarks cover */
    struct agreement all;               /* of those steps together */
    struct agreement each[AT_LINK + 1]; /* only for those steps */
};

struct verification {
    struct inliner_check loader, cgscc;
    struct overlap link_dumps;
    struct binary_check binary; /* Its `functions` is NULL unless binary_check_run() has filled it. */
};

/*
 * `steps` are the steps that the remarks are known to cover for both inliners, even where there is no remark,
 * as when opt was run.
 */
struct verification verification_new(const struct outcomes *outcomes, const struct remarks *remarks,
                                     unsigned steps);
void verification_clear(struct verification *verification);
typedef struct verification Verification;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)

#endif
