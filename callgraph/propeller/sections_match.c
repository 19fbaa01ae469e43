/*
 * Which entry applies to which function. Each compilation reads the whole profile, skips the entries that
 * name none of its functions, and refuses two entries with the same first name. A function takes the first
 * entry that has it as an alias, and failing that the one that has it as its first name.
 */
#include "callgraph/propeller/sections_profile.h"

#include <string.h>

struct matcher {
    struct sections_profile *profile;
    const struct block_map *map;
    GHashTable *lines;   /* from a first name and a module to the line that had them */
    bool *by_alias;      /* for each function: whether its entry has it as an alias */
    const char *misfit;  /* the module of a function that has one of this entry's names but does not fit it */
    bool unchecked_told; /* whether the lack of debug information has been reported */
    struct error *err;
};

static char *line_key(const struct sections_entry *entry, const char *module)
{
    return g_strconcat(entry->names[0], "\n", module, NULL);
}

static bool check_unique(const struct matcher *matcher, const struct sections_entry *entry,
                         const char *module)
{
    g_autofree char *key = line_key(entry, module);
    uint32_t line = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->lines, key));
    return !line || line == entry->line ||
           error_at(matcher->err, matcher->profile->path, entry->line,
                    "duplicate profile for function \"%.500s\": line %u has it too", entry->names[0], line);
}

static void remember(const struct matcher *matcher, const struct sections_entry *entry, const char *module)
{
    g_hash_table_insert(matcher->lines, line_key(entry, module), GUINT_TO_POINTER(entry->line));
}

/*
 * With no binary, every name is taken to exist in every module. Two keys that no real module can have stand
 * for an entry that fits any module, and for an entry of some module.
 */
static bool match_without_map(const struct matcher *matcher, const struct sections_entry *entry)
{
    const char *any = "", *some = "\n";
    if (!check_unique(matcher, entry, any) ||
        !check_unique(matcher, entry, entry->module ? entry->module : some))
        return false;
    remember(matcher, entry, entry->module ? entry->module : any);
    remember(matcher, entry, some);
    return true;
}

static bool module_fits(struct matcher *matcher, const struct sections_entry *entry,
                        const struct map_function *function)
{
    if (!entry->module)
        return true;
    if (function->module)
        return !strcmp(function->module, entry->module);
    if (!matcher->unchecked_told)
        sections_warn(
            matcher->profile, entry->line, "unchecked-module",
            "%s has no debug information for %s, so module names are not fully checked; LLVM ignores "
            "a function with a module name unless it is compiled with debug information",
            matcher->map->path, function->name);
    matcher->unchecked_told = true;
    const char *slash = strrchr(entry->module, '/');
    return !function->file || !strcmp(function->file, slash ? slash + 1 : entry->module);
}

static bool match_name(struct matcher *matcher, uint32_t index, char *const *name, bool *found)
{
    const struct sections_entry *entry = sections_entry(matcher->profile, index);
    const Uint32Array *named = g_hash_table_lookup(matcher->map->names, *name);
    bool alias = name != entry->names;
    for (guint i = 0; named && i < named->len; i++) {
        uint32_t f = named->at[i], *chosen = &matcher->profile->entry_of->at[f];
        const struct map_function *function = map_function(matcher->map, f);
        const char *module = map_module_name(function);
        if (!module_fits(matcher, entry, function)) {
            matcher->misfit = module;
            continue;
        }
        module = entry->module && !function->module ? entry->module : module;
        if (!check_unique(matcher, entry, module))
            return false;
        remember(matcher, entry, module);
        *found = true;
        if (*chosen == NONE || (alias && !matcher->by_alias[f])) {
            *chosen = index;
            matcher->by_alias[f] = alias;
        }
    }
    return true;
}

static void warn_of_absence(const struct matcher *matcher, const struct sections_entry *entry)
{
    const char *name = entry->names[0] ? entry->names[0] : "";
    if (matcher->misfit)
        sections_warn(matcher->profile, entry->line, "wrong-module",
                      "wrong module: %s is in %s, not %s, so LLVM ignores its lines", name, matcher->misfit,
                      entry->module);
    else
        sections_warn(matcher->profile, entry->line, "unknown-function",
                      "unknown function \"%s\": the map has no such symbol, so its lines have no effect",
                      name);
    if (entry->fault)
        sections_warn(matcher->profile, entry->fault_line, "skipped-error",
                      "a compilation that has this function would stop here: %s", entry->fault);
}

static bool match_entry(struct matcher *matcher, uint32_t index, bool *found)
{
    const struct sections_entry *entry = sections_entry(matcher->profile, index);
    matcher->misfit = NULL;
    for (char **name = entry->names; *name; name++) {
        if (matcher->map && !match_name(matcher, index, name, found))
            return false;
        *found |= !matcher->map && **name;
    }
    if (!*found) {
        warn_of_absence(matcher, entry);
        return true;
    }
    if (!matcher->map && !match_without_map(matcher, entry))
        return false;
    return !entry->fault ||
           error_at(matcher->err, matcher->profile->path, entry->fault_line, "%s", entry->fault);
}

static void warn_of_shadowed(struct sections_profile *profile, bool *found)
{
    for (guint f = 0; f < profile->entry_of->len; f++)
        if (profile->entry_of->at[f] != NONE)
            found[profile->entry_of->at[f]] = false;
    for (uint32_t e = 0; e < profile->entries->len; e++)
        if (found[e])
            sections_warn(
                profile, sections_entry(profile, e)->line, "shadowed-function",
                "the lines of %s have no effect: another entry has the same function under an alias",
                sections_entry(profile, e)->names[0]);
}

bool sections_match(struct sections_profile *profile, const struct block_map *map, struct error *err)
{
    const uint32_t functions = map ? map->functions->len : 0;
    for (uint32_t f = 0; f < functions; f++)
        array_push(profile->entry_of, NONE);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *by_alias = g_new0(bool, functions + 1), *found = g_new0(bool, profile->entries->len + 1);
    struct matcher matcher = {
        .profile = profile, .map = map, .lines = lines, .by_alias = by_alias, .err = err};
    for (uint32_t e = 0; e < profile->entries->len; e++)
        if (!match_entry(&matcher, e, &found[e]))
            return false;
    if (map)
        warn_of_shadowed(profile, found);
    return true;
}
