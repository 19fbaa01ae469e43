#include "cli/record/profiler.h"

#include "callgraph/profile/rewrite.h"

#include <math.h>
#include <stdio.h>

const char *const recorder_names[] = {"perf", "native", "qemu", NULL};
static const struct recorder *const recorders[] = {&recorder_perf, &recorder_native, &recorder_qemu};

static bool start_from(struct profiler *profiler, const struct workspace *workspace, size_t first,
                       struct error *err)
{
    for (size_t i = first; i < G_N_ELEMENTS(recorders); i++) {
        if (profiler->wanted && !g_str_equal(profiler->wanted, recorder_names[i]))
            continue;
        g_clear_pointer(&profiler->profgen, g_free);
        if (recorders[i]->start(profiler, workspace, err)) {
            profiler->recorder = recorders[i];
            return true;
        }
        if (!profiler->wanted && i + 1 < G_N_ELEMENTS(recorders))
            fprintf(stderr, "%s\n", err->message);
    }
    if (profiler->wanted)
        g_strlcat(err->message, "\nMend that, or leave out --recorder", sizeof err->message);
    return false;
}

bool profiler_start(struct profiler *profiler, const struct workspace *workspace, struct error *err)
{
    return start_from(profiler, workspace, 0, err);
}

bool profiler_suit_build(struct profiler *profiler, const struct workspace *workspace,
                         const struct elf_file *program, bool bypassed, struct error *err)
{
    const struct recorder *recorder = profiler->recorder;
    if (!recorder->check_build || recorder->check_build(program, bypassed, err))
        return true;
    if (profiler->wanted)
        return false;
    fprintf(stderr, "%s\n", err->message);
    size_t index = 0;
    while (index < G_N_ELEMENTS(recorders) && recorders[index] != recorder)
        index++;
    if (!start_from(profiler, workspace, index + 1, err))
        return false;
    g_clear_pointer(&profiler->instrumenter, g_free);
    return true;
}

struct profile *profiler_record(struct profiler *profiler, struct workload *workload, bool *used,
                                struct error *err)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    profiler->library_share = NAN;
    if (!profiler->recorder->record(parts, profiler, workload, used, err))
        return NULL;
    g_autoptr(WeightedProfileArray) inputs = array_new(WeightedProfileArray);
    for (guint i = 0; i < parts->len; i++) {
        struct weighted_profile input = {parts->pdata[i], 1};
        if (input.profile->context_count > 1)
            array_push(inputs, input);
    }
    if (inputs->len)
        return profile_merge(inputs->at, inputs->len, err);
    error_format(err, NULL, 0, "the workload gave no sample of the project's code; give it more work");
    return NULL;
}

void profiler_clear(struct profiler *profiler)
{
    g_free(profiler->log);
    g_free(profiler->profgen);
    g_free(profiler->instrumenter);
}
