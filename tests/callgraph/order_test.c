/* Each module's top-down order, where it loads only its own part of an extbinary profile. */
#include "callgraph/graph/graph.h"
#include "tests/support/fixtures.h"

#include <criterion/criterion.h>

enum { MODULES = 24 };

static void define(struct program *program, const char *name)
{
    uint32_t id = program_add_function(program, name);
    program->functions[id].linkage = LINKAGE_LINKONCE;
    program->functions[id].size = 10;
    function_estimate_variant(&program->functions[id]);
}

static struct graph *graph_of(struct profile *profile, const struct program *program)
{
    profile->format = PROFILE_EXTBINARY;
    return graph_build(profile, program, (struct link_options){0}, (struct salvage_options){0});
}

static char *order_of(const struct graph *graph, uint32_t module)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < graph->orders[module]->len; i++)
        g_string_append_printf(text, "%s ", graph->program->functions[graph->orders[module]->at[i]].name);
    return g_string_free(text, FALSE);
}

/* `z` comes before `a` in their cycle, since its call is the heavier. Each `f` is its module's only caller.
 */
Test(order, shared_functions_follow_their_caller_and_the_heavier_edge)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct program *program = program_new(FACTS_FROM_FILE);
    for (int m = 0; m < MODULES; m++) {
        g_autofree char *own = g_strdup_printf("f%d", m);
        g_string_append_printf(text, "[%s]:1:1\n[%s:1 @ a]:1:1\n[%s:1 @ a:1 @ z]:2:2\n", own, own, own);
        g_string_append_printf(text, "[%s:1 @ a:1 @ z:1 @ a]:9:9\n", own);
        program_add_module(program, own);
        define(program, "a");
        define(program, "z");
        define(program, own);
    }
    g_autoptr(Profile) profile = profile_of(text->str);
    struct graph *graph = graph_of(profile, program);
    for (uint32_t m = 0; m < MODULES; m++) {
        g_autofree char *order = order_of(graph, m), *expected = g_strdup_printf("f%u z a ", m);
        cr_expect_str_eq(order, expected);
    }
    graph_free(graph);
    program_free(program);
}

/* Calls mostly lead to later names, so that a profile has a few cycles, or none. */
static struct profile *random_profile(GRand *random, int names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    double backwards = g_rand_int_range(random, 0, 3) * 0.01;
    for (int name = 0; name < names; name++)
        g_string_append_printf(text, "[n%d]:1:1\n", name * 7 % names);
    for (int chain = 0; chain < 150; chain++) {
        int name = g_rand_int_range(random, 0, names);
        g_autoptr(GString) frames = g_string_new(NULL);
        g_string_printf(frames, "n%d", name * 7 % names);
        while ((name += g_rand_double(random) < backwards ? -1 : g_rand_int_range(random, 0, names / 2)) <
                   names &&
               name >= 0) {
            g_string_append_printf(frames, ":%d @ n%d", g_rand_int_range(random, 1, 9), name * 7 % names);
            if (g_rand_int_range(random, 0, 4))
                g_string_append_printf(text, "[%s]:9:%d\n", frames->str, g_rand_int_range(random, 1, 4));
        }
    }
    return profile_of(text->str);
}

static struct program *random_modules(GRand *random, int names, uint32_t only)
{
    struct program *program = program_new(FACTS_FROM_FILE);
    for (uint32_t m = 0; m < MODULES; m++) {
        program_add_module(program, "m");
        for (int name = 0; name < names; name++) {
            g_autofree char *text = g_strdup_printf("n%d", name);
            if (g_rand_double(random) < (name % 3 ? 0.1 : 0.9) && (only == NONE || m == only))
                define(program, text);
        }
    }
    return program;
}

/* A module that is alone shares no name, and so is ordered from its contexts, without cached subgraphs. */
Test(order, a_module_has_the_order_that_it_has_alone)
{
    for (guint32 seed = 0; seed < 60; seed++) {
        int names = seed % 2 ? 12 : 30;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Profile) profile = random_profile(random, names);
        g_rand_set_seed(random, seed);
        struct program *all = random_modules(random, names, NONE);
        struct graph *together = graph_of(profile, all);
        for (uint32_t m = 0; m < MODULES; m++) {
            g_rand_set_seed(random, seed);
            struct program *one = random_modules(random, names, m);
            struct graph *alone = graph_of(profile, one);
            g_autofree char *order = order_of(together, m), *expected = order_of(alone, m);
            cr_expect_str_eq(order, expected, "seed %u, module %u: %s, not %s", seed, m, order, expected);
            graph_free(alone);
            program_free(one);
        }
        graph_free(together);
        program_free(all);
    }
}
