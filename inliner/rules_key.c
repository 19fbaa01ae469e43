#include "inliner/rules_key.h"

#include "callgraph/containers/hash.h"
#include "inliner/validity.h"

uint64_t rules_key(const struct rules *rules, bool (*takes)(uint32_t param))
{
    double values[COMMON_PARAM_COUNT];
    uint64_t given = 0;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++) {
        values[i] = takes(i) ? rules->values[i] : 0;
        /* Whether a value was given decides if it wins over a module's own. */
        given |= takes(i) && common_params[i].per_step ? rules->given & param_bit(i) : 0;
    }
    return XXH3_64bits_withSeed(values, sizeof values, given);
}

/* The loader reads neither the levels nor the vetoes. */
static bool is_in_loader_key(uint32_t param)
{
    return !validity_covers(param) && !param_follows_policy(&common_params[param]) &&
           param != P_OPTIMIZE_FOR && param != P_VETOES;
}

uint64_t rules_loader_key(const struct rules *rules)
{
    return rules_key(rules, is_in_loader_key);
}
