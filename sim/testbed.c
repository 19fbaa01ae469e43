#include "sim/testbed.h"

#include "callgraph/elf/context_sizes.h"
#include "inliner/step_options.h"

static struct testbed *start(struct testbed parts, struct error *err)
{
    struct testbed *testbed = g_memdup2(&parts, sizeof parts);
    testbed->prepared = prepared_cache_new(testbed->profile, testbed->program);
    g_mutex_init(&testbed->lock);

    struct runner *runner = runner_new(testbed);
    bool ok = step_options_check(testbed->program, err) && runner_run_references(runner, err);
    testbed->default_run = runner;
    if (!ok) {
        testbed_free(testbed);
        return NULL;
    }
    testbed->first = prepared_cache_get(testbed->prepared, testbed->usual_setting.values);
    testbed->graph = testbed->first->graph;
    testbed->build = runner->plan->rules.build;
    return testbed;
}

struct testbed *testbed_new_for(struct profile *profile, struct program *program,
                                const struct setting *setting, struct error *err)
{
    program = program ? program : program_guess(profile);
    return start((struct testbed){profile, program,
                                  .usual_setting = setting_default_for(&policy_llvm, setting),
                                  .model = model_for(program)},
                 err);
}

struct testbed *testbed_new(struct profile *profile, struct program *program, struct error *err)
{
    const struct setting usual = setting_default(&policy_llvm);
    return testbed_new_for(profile, program, &usual, err);
}

struct testbed *testbed_sibling(const struct testbed *first, struct profile *profile, struct error *err)
{
    return start((struct testbed){profile, first->program, .usual_setting = first->usual_setting,
                                  .model = first->model, .sizes = first->sizes, .borrows = true},
                 err);
}

void testbed_free(struct testbed *testbed)
{
    if (!testbed)
        return;
    runner_free(testbed->default_run);
    prepared_graph_release(testbed->first);
    prepared_cache_free(testbed->prepared);
    g_mutex_clear(&testbed->lock);
    if (!testbed->borrows) {
        program_free(testbed->program);
        context_sizes_free(testbed->sizes);
    }
    profile_free(testbed->profile);
    g_free(testbed);
}
