/* Puts the bytes that inlining adds beside those of cloning. */
#include "sim/layout/account.h"

#include <math.h>

static bool same_file(const char *a, const char *b)
{
    g_autofree char *base_a = g_path_get_basename(a), *base_b = g_path_get_basename(b);
    return g_str_equal(base_a, base_b);
}

/* The binary's function for one of the program's. Its module decides only among several of one name. */
static uint32_t find_in_map(const struct block_map *map, const struct program *program, uint32_t index)
{
    const struct function *function = &program->functions[index];
    const Uint32Array *named =
        function_defined(function) ? g_hash_table_lookup(map->names, function->name) : NULL;
    for (guint i = 0; named && i < named->len; i++) {
        const struct map_function *found = map_function(map, named->at[i]);
        const char *file = found->module ? found->module : found->file;
        if (named->len == 1 || (file && same_file(file, program->modules[function->module].name)))
            return named->at[i];
    }
    return NONE;
}

bool layout_add_inlining(struct layout_account *account, struct testbed *testbed,
                         const struct setting *setting, struct error *err)
{
    g_autoptr(Runner) runner = runner_new(testbed), plain = runner_new(testbed);
    if (!runner_run(runner, setting, err) || !runner_run_baseline(plain, setting, err))
        return false;

    account->baseline_bytes = runner->totals.text_bytes / (1 + runner->totals.bloat);
    account->total.inlining_growth = runner->totals.text_bytes - account->baseline_bytes;

    g_autofree uint32_t *rows = g_new0(uint32_t, account->map->functions->len); /* one more than the index */
    for (uint32_t r = 0; r < account->functions->len; r++)
        rows[layout_function(account, r)->function] = r + 1;
    for (uint32_t f = 0; f < testbed->program->function_count; f++) {
        uint32_t found = find_in_map(account->map, testbed->program, f);
        if (found == NONE || !rows[found])
            continue;
        double *growth = &layout_function(account, rows[found] - 1)->figures.inlining_growth;
        double before = runner_function_bytes(plain, f);
        *growth = (isnan(*growth) ? 0 : *growth) + runner_function_bytes(runner, f) - before;
    }
    return true;
}
