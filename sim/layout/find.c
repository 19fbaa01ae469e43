#include "sim/layout/find.h"

#include "callgraph/support/demangle.h"
#include "callgraph/support/nearest.h"

#include <string.h>

/* Whether `typed` is a symbol, or its demangled form with or without parameters. */
static bool is_called(const char *symbol, const char *typed, struct nearest *nearest)
{
    g_autofree char *demangled = name_demangle(symbol), *brief = short_name(symbol, false);
    nearest_offer(nearest, symbol);
    return !strcmp(symbol, typed) || !strcmp(demangled, typed) || !strcmp(brief, typed);
}

uint32_t layout_find_function(const struct block_map *map, const char *typed, struct error *err)
{
    const Uint32Array *exact = g_hash_table_lookup(map->names, typed);
    if (exact && exact->len == 1)
        return exact->at[0];
    g_autoptr(GString) choices = g_string_new(NULL);
    struct nearest nearest = {.typed = typed};
    uint32_t found = NONE, count = 0;
    for (uint32_t f = 0; f < map->functions->len; f++) {
        const struct map_function *function = map_function(map, f);
        g_autofree char *prefix = g_strconcat(map_module_name(function), ":", NULL);
        const char *name = g_str_has_prefix(typed, prefix) ? typed + strlen(prefix) : typed;
        if (function->name && is_called(function->name, name, &nearest)) {
            g_string_append_printf(choices, "\n  %s%s", prefix, function->name);
            found = count++ ? NONE : f;
        }
    }
    if (count > 1)
        error_format(err, map->path, 0, "%u functions are called \"%s\"; pick one of:%s", count, typed,
                     choices->str);
    else if (!count)
        error_format(err, map->path, 0, "no function \"%s\" in the map; the nearest is %s", typed,
                     nearest.best ? nearest.best : "none");
    return found;
}
