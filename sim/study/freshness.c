#include "sim/study/freshness.h"

#include "callgraph/support/pair_map.h"

#include <string.h>

static int largest_share_first(const void *a, const void *b)
{
    return COMPARE(((const struct stale_function *)b)->share, ((const struct stale_function *)a)->share);
}

/* Statics of several files may share a name, so one name may have several checksums. */
StaleFunctionArray *stale_functions(const struct profile *profile, const struct elf_facts *binaries)
{
    g_autoptr(GHashTable) checksums = pair_map_new();
    g_autofree bool *present = g_new0(bool, profile->name_count + 1);
    for (guint i = 0; i < binaries->functions->len; i++) {
        const struct elf_function *function = &binaries->functions->at[i];
        uint32_t name =
            function->checksum ? profile_find_name(profile, function->name, strlen(function->name)) : NONE;
        if (name != NONE) {
            present[name] = true;
            pair_map_set(checksums, name, function->checksum, 0);
        }
    }
    g_autofree double *lost = g_new0(double, profile->name_count + 1);
    double all = 0;
    for (uint32_t c = 1; c < profile->context_count; c++) {
        const struct context *context = &profile->contexts[c];
        double samples = context->checksum ? (double)profile_own_samples(profile, c) : 0;
        all += samples;
        lost[context->name] +=
            pair_map_get(checksums, context->name, context->checksum) == NONE ? samples : 0;
    }
    StaleFunctionArray *stale = array_new(StaleFunctionArray);
    for (uint32_t name = 0; name < profile->name_count; name++)
        if (lost[name] > 0)
            array_push(stale,
                       (struct stale_function){profile->names[name].text, lost[name] / all, !present[name]});
    array_sort(stale, largest_share_first);
    return stale;
}
