#include "sim/explain/name_pattern.h"

#include "callgraph/support/demangle.h"
#include "callgraph/support/names.h"
#include "callgraph/support/nearest.h"

#include <string.h>

enum { SUGGESTIONS = 5, LONGEST_SUGGESTION = 120 };

/* From the most exact way to write a name to the loosest. */
enum spelling { AS_IT_IS, NO_SUFFIX, DEMANGLED, PLAIN, SPELLINGS };

struct name_index {
    GHashTable *names;
    GPtrArray *spellings; /* SPELLINGS for each name */
};

static void add_name(struct name_index *index, const char *name)
{
    if (!g_hash_table_add(index->names, (char *)name))
        return;
    char *bare = g_strndup(name, name_canonical_length(name, ELIDE_SELECTED, false)),
         *plain = name_plain(name);
    g_ptr_array_add(index->spellings, g_strdup(name));
    g_ptr_array_add(index->spellings, bare);
    g_ptr_array_add(index->spellings, name_demangle(name));
    g_ptr_array_add(index->spellings, plain ? plain : g_strdup(bare));
}

struct name_index *name_index_new(const struct graph *graph)
{
    struct name_index *index = g_new(struct name_index, 1);
    *index = (struct name_index){g_hash_table_new(g_str_hash, g_str_equal),
                                 g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t n = 0; n < graph->profile->name_count; n++)
        add_name(index, graph->profile->names[n].text);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const struct function *function = &graph->program->functions[f];
        if (!(function->flags & FUNCTION_VARIABLE))
            add_name(index, function->name);
        for (uint32_t s = 0; s < function->scope_count; s++)
            add_name(index, function->scopes[s].name);
    }
    return index;
}

void name_index_free(struct name_index *index)
{
    g_hash_table_unref(index->names);
    g_ptr_array_unref(index->spellings);
    g_free(index);
}

enum closeness { CLOSE_EXACT, CLOSE_SPELLED, CLOSE_INNER, CLOSE_WILDCARD, CLOSENESSES };

static bool is_inner_part(const char *plain, const char *pattern)
{
    size_t length = strlen(plain), part = strlen(pattern);
    return length > part + 2 && g_str_has_suffix(plain, pattern) &&
           !strncmp(plain + length - part - 2, "::", 2);
}

static bool fits(char *const *spellings, const char *pattern, GPatternSpec *wildcard,
                 enum closeness closeness)
{
    if (closeness == CLOSE_EXACT)
        return !strcmp(spellings[AS_IT_IS], pattern) && strcmp(spellings[PLAIN], pattern) != 0;
    if (closeness == CLOSE_INNER)
        return is_inner_part(spellings[PLAIN], pattern);
    for (int s = 0; s < SPELLINGS; s++) {
        if (closeness == CLOSE_SPELLED && !strcmp(spellings[s], pattern))
            return true;
        /* Parameters and template arguments would make a wildcard match nearly everything. */
        if (closeness == CLOSE_WILDCARD && (s != DEMANGLED || strpbrk(pattern, "(<")) &&
            (s == PLAIN || s == DEMANGLED || pattern[0] != '*') &&
            g_pattern_match_string(wildcard, spellings[s]))
            return true;
    }
    return closeness == CLOSE_WILDCARD && g_pattern_match_string(wildcard, name_tail(spellings[PLAIN]));
}

/* A profile of hashes knows a function only by its GUID. */
static void match_hash(const struct name_index *index, const char *pattern, GHashTable *found)
{
    g_autofree char *guid = g_strdup_printf("%" G_GUINT64_FORMAT, name_guid(pattern, strlen(pattern)));
    if (g_hash_table_contains(index->names, guid))
        g_hash_table_add(found, g_steal_pointer(&guid));
}

GHashTable *name_index_match(const struct name_index *index, const char *typed)
{
    g_autofree char *pattern = g_strstrip(g_strdup(typed));
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    g_autoptr(GPatternSpec) wildcard = g_pattern_spec_new(valid);
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int closeness = 0; closeness < CLOSENESSES && !g_hash_table_size(found); closeness++) {
        for (guint i = 0; i < index->spellings->len; i += SPELLINGS) {
            char *const *spellings = (char *const *)&index->spellings->pdata[i];
            if ((closeness != CLOSE_WILDCARD || g_utf8_validate(spellings[AS_IT_IS], -1, NULL)) &&
                fits(spellings, pattern, wildcard, (enum closeness)closeness))
                g_hash_table_add(found, g_strdup(spellings[AS_IT_IS]));
        }
    }
    match_hash(index, pattern, found);
    if (!g_hash_table_size(found))
        g_clear_pointer(&found, g_hash_table_unref);
    return found;
}

struct suggestion {
    const char *text;
    size_t distance;
};
DEFINE_ARRAY(SuggestionArray, struct suggestion);

static int nearest_first(const void *left, const void *right)
{
    const struct suggestion *a = left, *b = right;
    int order = a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                           : COMPARE(strlen(a->text), strlen(b->text));
    return order ? order : strcmp(a->text, b->text);
}

static struct suggestion suggestion_for(char *const *spellings, const char *typed)
{
    const char *plain = spellings[PLAIN], *tail = name_tail(plain), *colons = g_strrstr(plain, "::");
    struct nearest nearest = {.typed = typed};
    nearest_offer(&nearest, colons ? colons + 2 : plain);
    if (colons)
        nearest_offer(&nearest, strstr(typed, tail) ? plain : tail);
    if (g_str_has_prefix(typed, "_Z"))
        nearest_offer(&nearest, spellings[AS_IT_IS]);
    return (struct suggestion){tail, strcasestr(plain, typed) ? MIN(nearest.distance, 1) : nearest.distance};
}

void name_index_suggest(const struct name_index *index, const char *pattern, struct error *err)
{
    g_autofree char *typed = g_strstrip(g_strdelimit(g_strdup(pattern), "*", ' '));
    g_autoptr(SuggestionArray) all = array_new(SuggestionArray);
    for (guint i = 0; i < index->spellings->len; i += SPELLINGS) {
        struct suggestion suggestion = suggestion_for((char *const *)&index->spellings->pdata[i], typed);
        array_push(all, suggestion);
    }
    array_sort(all, nearest_first);
    const struct suggestion *list = all->at;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0, given = 0;
         i < all->len && given < SUGGESTIONS && list[i].distance <= list[0].distance + 1; i++)
        if (!i || strcmp(list[i].text, list[i - 1].text) != 0)
            g_string_append_printf(text, "%s\n  %.*s", given++ ? "" : "; the nearest:", LONGEST_SUGGESTION,
                                   list[i].text);
    error_format(err, NULL, 0, "no function matches \"%.200s\"%s", pattern, text->str);
}
