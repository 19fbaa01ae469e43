#include "sim/plan_key.h"

#include "inliner/plan/plan.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t add_number(uint64_t key, uint64_t number)
{
    return XXH3_64bits_withSeed(&number, sizeof number, key);
}

/* A file may be edited between two runs. One that cannot be read fails the run, which says why. */
static uint64_t add_file(uint64_t key, double path_value)
{
    const char *path = param_text(path_value);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!*path)
        return key;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &bytes, &size, NULL))
        return NO_PLAN_KEY;
    return XXH3_64bits_withSeed(bytes, size, key);
}

static uint64_t add_directives(uint64_t key, const DirectiveArray *directives, bool only_forced)
{
    for (uint32_t i = 0; i < directives->len; i++)
        if (!only_forced || directives->at[i].kind == DIRECTIVE_FORCE)
            key = add_number(key + directives->at[i].kind, directives->at[i].key);
    return key;
}

uint64_t plan_key(const struct setting *setting, const struct context_sizes *sizes)
{
    const struct policy *policy = setting->policy;
    /* The user's own code may ask for estimates, and so depend on anything. */
    if (policy->is_external && !policy->ignores_cgscc)
        return NO_PLAN_KEY;
    double values[SETTING_PARAM_LIMIT];
    bool runs_loader = setting_runs_loader(setting);
    for (uint32_t i = 0; i < setting_param_count(setting); i++) {
        bool unread = i == P_VETOES ||
                      (policy->ignores_cgscc && param_follows_policy(setting_param(setting, i))) ||
                      (runs_loader && validity_covers(i));
        values[i] = unread ? 0 : setting->values[i];
    }
    uint64_t key =
        XXH3_64bits_withSeed(values, setting_param_count(setting) * sizeof *values,
                             add_number((uintptr_t)policy, policy->is_loader ? 0 : (uintptr_t)sizes));
    if (policy != &policy_listed)
        return key;
    return setting->directives ? add_directives(add_number(key, 1), setting->directives, true)
                               : add_file(key, setting->values[setting_list_param(setting)]);
}

uint64_t plan_directives_key(const struct setting *setting)
{
    uint64_t key = setting->directives ? add_directives(1, setting->directives, false) : 1;
    return add_file(key, setting->values[P_VETOES]);
}
