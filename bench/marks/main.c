/*
 * usage: compare-marks PROFILE FACTS MARKED-PROFILE [BINARY]
 * Runs the pre-inliner on PROFILE, and prints: its marks, those in MARKED-PROFILE, those in both, and F1.
 * Two marks are the same if their whole contexts are.
 */
#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "inliner/loader/preinliner.h"
#include "inliner/setting.h"

#include <stdio.h>

static unsigned count_common(const MarkArray *list, const struct profile *ours, const struct profile *theirs,
                             unsigned *marked)
{
    g_autofree uint32_t *contexts = g_new(uint32_t, list->len + 1);
    unsigned common = 0;
    for (guint i = 0; i < list->len; i++) {
        const struct mark *mark = &list->at[i];
        uint32_t parent = mark->parent == NONE ? ROOT_CONTEXT : contexts[mark->parent];
        uint32_t name = profile_find_guid(theirs, ours->names[mark->name].guid);
        contexts[i] =
            parent == NONE || name == NONE ? NONE : profile_find_child(theirs, parent, mark->location, name);
        if (mark->parent == NONE || mark->reason != REASON_MARKED)
            continue;
        ++*marked;
        common += contexts[i] != NONE && theirs->contexts[contexts[i]].attributes & CONTEXT_SHOULD_INLINE;
    }
    return common;
}

static void compare(const struct profile *profile, const struct program *program,
                    const struct profile *marked, const struct context_sizes *sizes)
{
    struct graph *graph = graph_build(profile, program, (struct link_options){.gc_sections = true},
                                      (struct salvage_options){0});
    struct setting setting = setting_default(&policy_preinliner);
    struct rules rules = rules_resolve(graph, setting.values);
    struct preinliner_options options = preinliner_options_of(setting.values + COMMON_PARAM_COUNT, sizes);
    g_autoptr(MarkArray) marks = preinliner_run(graph, &rules, &options);
    unsigned ours = 0, theirs = 0, common = count_common(marks, profile, marked, &ours);
    /* A function's own profile may inherit the bit when contexts merge into it. That is no mark. */
    for (uint32_t c = 1; c < marked->context_count; c++)
        theirs += marked->contexts[c].parent != ROOT_CONTEXT &&
                  marked->contexts[c].attributes & CONTEXT_SHOULD_INLINE;
    printf("%u %u %u %.2f\n", ours, theirs, common, 200.0 * common / MAX(ours + theirs, 1));
    graph_free(graph);
}

static bool load_facts(struct program *program, const char *path, struct error *err)
{
    g_autoptr(GBytes) text = file_read(path, err);
    return text && facts_parse(program, path, g_bytes_get_data(text, NULL), g_bytes_get_size(text), err);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fputs("usage: compare-marks PROFILE FACTS MARKED-PROFILE [BINARY]\n", stderr);
        return 2;
    }
    struct error err;
    struct program *program = program_new(FACTS_FROM_FILE);
    struct profile *profile = profile_load(argv[1], &err),
                   *marked = profile ? profile_load(argv[3], &err) : NULL;
    struct context_sizes *sizes = marked && argc == 5 ? context_sizes_load(argv[4], profile, &err) : NULL;
    bool ok = marked && (sizes || argc == 4) && load_facts(program, argv[2], &err);
    if (ok)
        compare(profile, program, marked, sizes);
    else
        fprintf(stderr, "%s\n", err.message);
    context_sizes_free(sizes);
    profile_free(marked);
    profile_free(profile);
    program_free(program);
    return !ok;
}
