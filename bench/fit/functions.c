/* A line of functions.tsv has the names of one address, a kind of build, a setting and the bytes. */
#include "bench/fit/builds.h"

#include "sim/verify/binary_check.h"

#include <string.h>

enum { NAMES, KIND, SETTING, REAL_BYTES, FIELDS };

/* Gives one more than the row of each name. Statics of one name count together. */
static GHashTable *list_simulated(FunctionRowArray *rows, const struct runner *runner)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = 0; f < runner->testbed->program->function_count; f++) {
        char *name = (char *)runner->testbed->program->functions[f].name;
        if (!runner->pipeline->functions[f].linked)
            continue;
        if (!g_hash_table_contains(index, name))
            g_hash_table_insert(index, name, GUINT_TO_POINTER(array_resize_zeroed(rows, rows->len + 1)->len));
        struct function_row *row = &rows->at[GPOINTER_TO_UINT(g_hash_table_lookup(index, name)) - 1];
        code_add(&row->code, &runner->code[f]);
    }
    index_aliases(index, runner->plan->graph);
    return index;
}

static void add_real(FunctionRowArray *rows, GHashTable *index, char **fields)
{
    g_auto(GStrv) names = g_strsplit(fields[NAMES], " ", -1);
    guint found = 0;
    for (char **name = names; *name && !found; name++)
        found = GPOINTER_TO_UINT(g_hash_table_lookup(index, *name));
    found = found ? found : array_resize_zeroed(rows, rows->len + 1)->len;
    rows->at[found - 1].real += g_ascii_strtod(fields[REAL_BYTES], NULL);
}

bool build_read_functions(struct real_build *build, const char *path, const struct runner *runner,
                          struct error *err)
{
    g_auto(GStrv) lines = table_lines(path, err);
    if (!lines)
        return false;
    g_autoptr(FunctionRowArray) rows = array_new(FunctionRowArray);
    g_autoptr(GHashTable) index = list_simulated(rows, runner);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", FIELDS);
        if (g_strv_length(fields) < FIELDS || strcmp(fields[KIND], build->kind) != 0 ||
            strcmp(fields[SETTING], build->setting) != 0)
            continue;
        build->functions = build->functions ? build->functions : array_ref(rows);
        add_real(rows, index, fields);
    }
    return true;
}
