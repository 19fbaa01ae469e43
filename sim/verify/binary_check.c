#include "sim/verify/binary_check.h"

#include "callgraph/elf/file.h"

#include <string.h>

void index_aliases(GHashTable *index, const struct graph *graph)
{
    const struct function *functions = graph->program->functions;
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        void *row = graph->functions[f].aliased
                        ? g_hash_table_lookup(index, functions[graph->functions[f].body].name)
                        : NULL;
        if (row && !g_hash_table_contains(index, functions[f].name))
            g_hash_table_insert(index, (char *)functions[f].name, row);
    }
}

/*
 * Fills `functions`, and returns a table from each name to its index plus one. Statics of one name share a
 * row.
 */
static GHashTable *list_functions(const struct runner *runner, FunctionBytesArray *functions)
{
    const struct program *program = runner->testbed->program;
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = 0; f < program->function_count; f++) {
        char *name = (char *)program->functions[f].name;
        if (!function_defined(&program->functions[f]) ||
            !graph_simulates(runner->plan->graph, program->functions[f].module))
            continue;
        if (!g_hash_table_contains(index, name))
            g_hash_table_insert(
                index, name,
                GUINT_TO_POINTER(array_push(functions, (struct function_bytes){.name = name})->len));
        guint row = GPOINTER_TO_UINT(g_hash_table_lookup(index, name)) - 1;
        functions->at[row].estimated += runner_function_bytes(runner, f);
    }
    index_aliases(index, runner->plan->graph);
    return index;
}

uint32_t find_symbol(GHashTable *index, const char *symbol)
{
    g_autofree char *name = g_strdup(symbol);
    for (char *dot = NULL; !g_hash_table_contains(index, name) && (dot = strrchr(name, '.'));)
        *dot = '\0';
    return GPOINTER_TO_UINT(g_hash_table_lookup(index, name)) - 1;
}

static void add_symbols(struct binary_check *check, GHashTable *index, const ElfSymbolArray *symbols)
{
    const struct elf_symbol *all = symbols->at;
    g_autofree bool *counted = g_new0(bool, symbols->len + 1);
    for (guint i = 0; i < symbols->len; i++) {
        uint32_t row = counted[all[i].primary] ? NONE : find_symbol(index, all[i].name);
        if (row == NONE)
            continue;
        check->functions->at[row].real += (double)all[i].bytes;
        counted[all[i].primary] = true;
    }
    for (guint i = 0; i < symbols->len; i++)
        check->foreign_bytes += all[i].primary == i && !counted[i] ? (double)all[i].bytes : 0;
}

static int largest_difference_first(const void *left, const void *right)
{
    const struct function_bytes *a = left, *b = right;
    return COMPARE(fabs(b->real - b->estimated), fabs(a->real - a->estimated));
}

bool binary_check_run(struct binary_check *check, const struct runner *runner, const char *path,
                      struct error *err)
{
    g_autoptr(ElfFile) file = elf_file_open(path, err);
    g_autoptr(ElfSymbolArray) symbols = file ? elf_file_functions(file, err) : NULL;
    if (!symbols)
        return false;
    *check = (struct binary_check){.text_bytes = (double)elf_file_text_bytes(file),
                                   .estimated_bytes = runner->totals.text_bytes,
                                   .functions = array_new(FunctionBytesArray)};
    g_autoptr(GHashTable) index = list_functions(runner, check->functions);
    add_symbols(check, index, symbols);
    struct function_bytes *all = check->functions->at;
    guint kept = 0;
    for (guint i = 0; i < check->functions->len; i++) {
        check->left.real += all[i].real > 0;
        check->left.simulated += all[i].estimated != 0;
        check->left.common += all[i].real > 0 && all[i].estimated != 0;
        check->function_error += fabs(all[i].real - all[i].estimated) / MAX(check->text_bytes, 1);
        if (all[i].real > 0 || all[i].estimated != 0)
            all[kept++] = all[i];
    }
    array_sort(array_resize(check->functions, kept), largest_difference_first);
    if (check->left.real)
        return true;
    g_clear_pointer(&check->functions, array_unref);
    return error_at(err, path, 0,
                    "it has none of the program's functions: it is stripped, or from other sources");
}

static char *link_key(const struct program *program, uint32_t module, bool thin, uint32_t function)
{
    const char *name = program->functions[function].name;
    return g_strdup_printf("%s\n%.*s", thin ? program->modules[module].name : "",
                           (int)name_length_before_lto(name), name);
}

struct overlap link_dumps_check(const struct runner *runner)
{
    const struct graph *graph = runner->plan->graph;
    const struct program *program = graph->program;
    bool thin = runner->plan->rules.build.lto == LTO_THIN;
    g_autoptr(GHashTable) dumped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t f = 0; f < program->function_count; f++)
        if (!graph_simulates(graph, program->functions[f].module) && function_defined(&program->functions[f]))
            g_hash_table_add(dumped, link_key(program, program->functions[f].module, thin, f));
    struct overlap overlap = {.real = g_hash_table_size(dumped)};
    for (guint i = 0; i < pipeline_expand(runner->pipeline)->trees->len && overlap.real; i++) {
        const struct started_tree *tree = &pipeline_expand(runner->pipeline)->trees->at[i];
        if (tree->step != AT_LINK)
            continue;
        g_autofree char *key = link_key(program, tree->module, thin, tree->known_as);
        overlap.simulated++;
        overlap.common += g_hash_table_contains(dumped, key) ? 1 : 0;
    }
    return overlap;
}
