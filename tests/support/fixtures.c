#include "tests/support/fixtures.h"

#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "sim/analysis/frames.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

struct profile *profile_of(const char *text)
{
    struct error err;
    struct profile *profile = profile_parse("test.prof", text, strlen(text), &err);
    cr_assert(profile, "%s", err.message);
    return profile;
}

static struct testbed *join(struct profile *profile, const char *facts, size_t size)
{
    struct error err;
    struct program *program = facts ? program_new(FACTS_FROM_FILE) : NULL;
    cr_assert(!facts || facts_parse(program, "test.json", facts, size, &err), "%s", err.message);
    struct testbed *testbed = testbed_new(profile, program, &err);
    cr_assert(testbed, "%s", err.message);
    return testbed;
}

struct testbed *testbed_of(const char *profile, const char *functions)
{
    if (!functions)
        return join(profile_of(profile), NULL, 0);
    g_autofree char *facts = g_strdup_printf(
        "{'format': 'inlinesim-facts', 'version': 1, 'modules': [{'functions': [%s]}]}", functions);
    return join(profile_of(profile), g_strdelimit(facts, "'", '"'), strlen(facts));
}

struct testbed *testbed_of_modules(const char *profile, const char *modules)
{
    g_autofree char *facts = g_strdup_printf("{'format': 'inlinesim-facts', 'version': %d, 'modules': [%s]}",
                                             FACTS_VERSION, modules);
    return join(profile_of(profile), g_strdelimit(facts, "'", '"'), strlen(facts));
}

struct testbed *testbed_of_dataset(const char *name)
{
    struct error err;
    struct profile *profile = profile_load(keep(g_strdup_printf("datasets/%s/cs.afdo.gz", name)), &err);
    cr_assert(profile, "%s", err.message);
    g_autoptr(GBytes) facts = file_read(keep(g_strdup_printf("datasets/%s/facts.json.gz", name)), &err);
    cr_assert(facts, "%s", err.message);
    return join(profile, g_bytes_get_data(facts, NULL), g_bytes_get_size(facts));
}

void run_spec(struct runner *runner, const char *spec)
{
    struct error err;
    const struct policy *policy = spec_policy(spec, &err);
    cr_assert(policy, "%s", err.message);
    struct setting setting = setting_default(policy);
    cr_assert(setting_apply_spec(&setting, spec, &err) && runner_run(runner, &setting, &err), "%s",
              err.message);
}

const char *inlinings(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < plan->decisions->len; i++) {
        const struct decision *decision = &plan->decisions->at[i];
        if (decision->inlined)
            g_string_append_printf(
                text, "%s%s", text->len ? "; " : "",
                keep(site_context(plan, decision->site, callee_name(plan, decision->callee))));
    }
    return keep(g_string_free(text, FALSE));
}
