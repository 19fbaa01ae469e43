/* A sections profile's storage, and writing it. */
#include "callgraph/propeller/sections_profile.h"

#include <string.h>

struct sections_entry sections_entry_new(uint32_t line)
{
    return (struct sections_entry){.line = line,
                                   .ids = array_new(BlockIdArray),
                                   .clusters = array_new(SectionsRowArray),
                                   .paths = array_new(SectionsRowArray)};
}

void sections_entry_clear(struct sections_entry *entry)
{
    g_strfreev(entry->names);
    array_unref(entry->ids);
    array_unref(entry->clusters);
    array_unref(entry->paths);
}

void sections_end_row(struct sections_entry *entry, SectionsRowArray *rows, uint32_t line, uint32_t first)
{
    struct sections_row row = {.line = line, .ids = {first, entry->ids->len - first}};
    if (row.ids.count)
        array_push(rows, row);
}

void sections_free(struct sections_profile *profile)
{
    if (!profile)
        return;
    for (uint32_t e = 0; e < profile->entries->len; e++)
        sections_entry_clear(sections_entry(profile, e));
    array_unref(profile->entries);
    array_unref(profile->entry_of);
    array_unref(profile->warnings);
    g_string_chunk_free(profile->strings);
    g_free(profile);
}

void sections_warn(struct sections_profile *profile, uint32_t line, const char *kind, const char *format, ...)
{
    if (profile->warning_count++ >= SECTIONS_WARNING_LIMIT)
        return;
    struct error text;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    struct sections_warning warning = {
        .line = line, .kind = kind, .message = g_string_chunk_insert(profile->strings, text.message)};
    array_push(profile->warnings, warning);
}

void sections_append_row(GString *out, const struct sections_entry *entry, const struct sections_row *row)
{
    for (uint32_t i = row->ids.first; i < span_end(row->ids); i++) {
        struct block_id id = sections_id(entry, i);
        g_string_append_printf(out, i == row->ids.first ? "%u" : " %u", id.base);
        if (id.clone)
            g_string_append_printf(out, ".%u", id.clone);
    }
}

static void write_rows(GString *out, const struct sections_entry *entry, const SectionsRowArray *rows,
                       const char *specifier)
{
    for (uint32_t r = 0; r < rows->len; r++) {
        g_string_append(out, specifier);
        sections_append_row(out, entry, sections_row(rows, r));
        g_string_append_c(out, '\n');
    }
}

/* Version 1 trims each line and splits it at spaces, which version 0 does not do to a module or a name. */
static bool fits_version_1(const char *word)
{
    size_t length = strlen(word);
    return !length ||
           (!strchr(word, ' ') && !strchr("\t\v\f\r", word[0]) && !strchr("\t\v\f\r", word[length - 1]));
}

static bool write_entry(GString *out, const struct sections_profile *profile,
                        const struct sections_entry *entry, struct error *err)
{
    g_autofree char *names = g_strjoinv(" ", entry->names);
    if (!*g_strstrip(names))
        return true;
    const char *unfit = entry->module && !fits_version_1(entry->module) ? entry->module : NULL;
    for (char **name = entry->names; *name; name++)
        unfit = fits_version_1(*name) ? unfit : *name;
    if (unfit && !profile->version)
        return error_at(err, profile->path, entry->line, "version 1 cannot hold the white space in \"%s\"",
                        unfit);
    if (entry->module)
        g_string_append_printf(out, "m %s\n", entry->module);
    g_string_append_printf(out, "f %s\n", names);
    write_rows(out, entry, entry->paths, "p ");
    write_rows(out, entry, entry->clusters, "c ");
    return true;
}

bool sections_write(GString *out, const struct sections_profile *profile, struct error *err)
{
    /* Writing a misread file over itself would lose it. */
    if (!profile->entries->len)
        return error_at(err, profile->path, 0, "LLVM finds no function in it, so there is nothing to write");
    g_string_append(out, "v1\n");
    for (uint32_t e = 0; e < profile->entries->len; e++)
        if (!sections_entry(profile, e)->fault && !write_entry(out, profile, sections_entry(profile, e), err))
            return false;
    return true;
}
