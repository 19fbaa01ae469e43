#include "sim/tune/symbols.h"

#include "sim/verify/binary_check.h"

/* From a name to the first function that has it, plus one. */
static GHashTable *index_names(const struct runner *runner)
{
    const struct graph *graph = runner->plan->graph;
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = graph->program->function_count; f-- > 0;)
        if (pipeline_symbol(runner->pipeline, f) == f)
            g_hash_table_insert(index, (char *)graph->program->functions[f].name, GUINT_TO_POINTER(f + 1));
    index_aliases(index, graph);
    return index;
}

double *symbols_by_function(const struct runner *runner, json_t *symbols)
{
    g_autoptr(GHashTable) index = index_names(runner);
    double *sums = NULL;
    for (void *at = json_object_iter(symbols); at; at = json_object_iter_next(symbols, at)) {
        uint32_t function = find_symbol(index, json_object_iter_key(at));
        if (function == NONE)
            continue;
        sums = sums ? sums : g_new0(double, runner->testbed->program->function_count);
        sums[function] += json_number_value(json_object_iter_value(at));
    }
    return sums;
}
