/*
 * Reads versions 0 and 1 of the text, and accepts what LLVM 19's BasicBlockSectionsProfileReader does. A bad
 * cluster or path matters only to a module that has the function, so it is kept as the entry's fault for
 * sections_match() to judge.
 */
#include "callgraph/propeller/sections_profile.h"
#include "callgraph/support/file.h"

#include <string.h>

#define WHITE_SPACE " \t\v\f\r"
#define REPAIR_HINT "; --repair forgives stray white space, capital specifiers and a byte-order mark"

struct reader {
    struct sections_profile *profile;
    uint32_t line;
    const char *hint;   /* what to add to a message about this line */
    const char *module; /* for the next function */
    GHashTable *listed; /* the ids in this function's clusters */
    bool started;       /* past the line that may give a version */
    bool ended;         /* at a line after which LLVM reads no more */
    struct error *err;
};

static struct sections_entry *current_entry(const struct reader *in)
{
    return in->profile->entries->len ? sections_entry(in->profile, in->profile->entries->len - 1) : NULL;
}

static bool refuse(const struct reader *in, const char *cause, const char *text)
{
    g_autofree char *cut = g_strndup(text, 200);
    g_autofree char *shown = g_strescape(cut, NULL);
    return error_at(in->err, in->profile->path, in->line, "%s \"%s\"%s", cause, shown, in->hint);
}

static bool blame_entry(const struct reader *in, const char *cause, const char *text)
{
    g_autofree char *message = g_strdup_printf("%s \"%.200s\"%s", cause, text, in->hint);
    current_entry(in)->fault = g_string_chunk_insert(in->profile->strings, message);
    current_entry(in)->fault_line = in->line;
    return false;
}

/* LLVM reads 64 bits and keeps 32. */
static bool read_id(const struct reader *in, const char *word, bool clones, struct block_id *id)
{
    g_auto(GStrv) parts = g_strsplit(word, ".", clones ? 2 : 1);
    guint64 base = 0, clone = 0;
    if (!*word)
        return blame_entry(in, "expected a block id, with exactly one space between ids, but found", word);
    if (!g_ascii_string_to_unsigned(parts[0], 10, 0, G_MAXUINT64, &base, NULL) ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT64, &clone, NULL)))
        return blame_entry(in,
                           clones ? "expected a block id, as 4 or 4.1, but found"
                                  : "expected an unsigned integer as a block id, but found",
                           word);
    *id = (struct block_id){.base = (uint32_t)base, .clone = (uint32_t)clone};
    return true;
}

static GHashTable *id_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool id_set_add(GHashTable *set, struct block_id id)
{
    return g_hash_table_add(set, g_strdup_printf("%u.%u", id.base, id.clone));
}

static void read_row(struct reader *in, char *words, bool is_path)
{
    struct sections_entry *entry = current_entry(in);
    if (!entry)
        sections_warn(in->profile, in->line, "ignored-line",
                      "LLVM ignores this line: no function comes before it");
    if (!entry || entry->fault)
        return;
    g_autoptr(GHashTable) seen = is_path ? id_set_new() : g_hash_table_ref(in->listed);
    uint32_t first = entry->ids->len;
    for (const char *word = NULL; (word = strsep(&words, " "));) {
        struct block_id id = {0};
        if (!read_id(in, word, !is_path && in->profile->version, &id))
            return;
        /* A path's first block is not cloned, so it may come again. */
        if (!(is_path && entry->ids->len == first) && !id_set_add(seen, id)) {
            blame_entry(in,
                        is_path ? "duplicate cloned block in the path:"
                                : "duplicate block id in the function's clusters:",
                        word);
            return;
        }
        array_push(entry->ids, id);
    }
    sections_end_row(entry, is_path ? entry->paths : entry->clusters, in->line, first);
}

static void set_module(struct reader *in, const char *name)
{
    name = module_plain_name(name);
    in->module = *name ? g_string_chunk_insert_const(in->profile->strings, name) : NULL;
}

static bool start_function(struct reader *in, const char *names, const char *separator)
{
    if (in->profile->entries->len == SECTIONS_FUNCTION_LIMIT)
        return error_at(in->err, in->profile->path, in->line, "more than the limit of %d functions",
                        SECTIONS_FUNCTION_LIMIT);
    struct sections_entry entry = sections_entry_new(in->line);
    entry.names = g_strsplit(names, separator, -1);
    entry.module = g_steal_pointer(&in->module);
    array_push(in->profile->entries, entry);
    g_hash_table_remove_all(in->listed);
    if (*in->hint && strpbrk(names, "\t\v\f\r"))
        sections_warn(in->profile, in->line, "white-space",
                      "LLVM takes the tab or carriage return here for part of a name%s", in->hint);
    return true;
}

/* g_strstrip() leaves a vertical tab, which LLVM takes off. */
static char *trim(char *text)
{
    text += strspn(text, WHITE_SPACE);
    for (char *end = strchr(text, '\0'); end > text && strchr(WHITE_SPACE, end[-1]);)
        *--end = '\0';
    return text;
}

static bool read_version_1(struct reader *in, char *line)
{
    if (!strchr("@mfcp", *line))
        return refuse(in, "invalid specifier: a line starts with m, f, c or p, but this is", line);
    char *rest = trim(line + 1);
    if (*line == 'f')
        return start_function(in, rest, " ");
    if (*line == 'm' && strchr(rest, ' '))
        return refuse(in, "invalid module name: it cannot hold a space, but is", rest);
    if (*line == 'm')
        set_module(in, rest);
    else if (*line != '@')
        read_row(in, rest, *line == 'p');
    return true;
}

static void end_early(struct reader *in, const char *line)
{
    const char *cause = "in version 0, every line starts with ! and a name or a cluster";
    if (file_mark_length(line, strlen(line)))
        cause = "it starts with a byte-order mark";
    else if (file_is_utf16(line, strlen(line)))
        cause = "the file is UTF-16; save it as UTF-8";
    else if (!in->profile->entries->len)
        cause = "the file does not start with \"v1\", and in version 0 every line starts with !";
    sections_warn(in->profile, in->line, "ignored-rest", "LLVM ignores this line and all after it: %s%s",
                  cause, in->hint);
    in->ended = true;
}

static bool read_version_0(struct reader *in, char *line)
{
    if (*line == '@')
        return true;
    if (*line != '!' || !line[1]) {
        end_early(in, line);
        return true;
    }
    if (line[1] == '!') {
        read_row(in, line + 2, false);
        return true;
    }
    char *rest = line + 1;
    const char *names = strsep(&rest, " ");
    if (rest && *rest && !g_str_has_prefix(rest, "M="))
        return refuse(in, "expected M=MODULE after the names, but found", rest);
    if (rest && *rest) {
        set_module(in, rest + strlen("M="));
        if (!in->module)
            return refuse(in, "empty module name in", rest);
    }
    return start_function(in, names, "/");
}

static bool read_line(struct reader *in, char *line)
{
    bool is_version = !in->started && *line == 'v';
    in->started = true;
    if (!is_version)
        return in->profile->version ? read_version_1(in, line) : read_version_0(in, line);
    guint64 version = 0;
    if (!g_ascii_string_to_unsigned(line + 1, 10, 0, 1, &version, NULL))
        return refuse(in, "invalid version: expected v0 or v1, but found", line);
    in->profile->version = (unsigned)version;
    return true;
}

/* The line as its writer meant it: words with one space between them, and a small letter in front. */
static char *repaired(const char *line)
{
    g_autofree char *words = g_strdup(line + file_mark_length(line, strlen(line)));
    GString *text = g_string_new(NULL);
    char *rest = NULL;
    for (const char *word = strtok_r(words, WHITE_SPACE, &rest); word;
         word = strtok_r(NULL, WHITE_SPACE, &rest)) {
        bool after_marks = !strcmp(text->str, "!") || !strcmp(text->str, "!!");
        g_string_append(text, text->len && !after_marks ? " " : "");
        g_string_append(text, word);
    }
    text->str[0] = g_ascii_tolower(text->str[0]);
    return g_string_free(text, FALSE);
}

static bool read_lines(struct reader *in, char *text, bool repair)
{
    bool only_returns = !strchr(text, '\n') && strchr(text, '\r');
    if (only_returns && repair)
        g_strdelimit(text, "\r", '\n');
    else if (only_returns)
        sections_warn(in->profile, 1, "white-space",
                      "LLVM does not end a line at a carriage return alone; --repair does");
    while (text && !in->ended) {
        char *line = strsep(&text, "\n");
        in->line++;
        if (text && text - line > 1 && text[-2] == '\r')
            text[-2] = '\0';
        g_autofree char *meant = repaired(line);
        in->hint = repair || !strcmp(meant, line) ? "" : REPAIR_HINT;
        line = repair ? meant : line;
        if (*line && *line != '#' && !read_line(in, line))
            return false;
    }
    return true;
}

struct sections_profile *sections_parse(const char *text, size_t size, const char *path,
                                        const struct block_map *map, bool repair, struct error *err)
{
    if (size > SECTIONS_SIZE_LIMIT) {
        error_format(err, path, 0, "larger than the limit of %zu MB", SECTIONS_SIZE_LIMIT >> 20);
        return NULL;
    }
    g_autoptr(SectionsProfile) profile = g_new0(struct sections_profile, 1);
    profile->strings = g_string_chunk_new(1 << 12);
    profile->path = g_string_chunk_insert(profile->strings, path);
    profile->entries = array_new(SectionsEntryArray);
    profile->entry_of = array_new(Uint32Array);
    profile->warnings = array_new(SectionsWarningArray);

    g_autoptr(GHashTable) listed = id_set_new();
    g_autofree char *copy = g_strndup(size ? text : "", size);
    bool whole = strlen(copy) == size;
    struct reader in = {.profile = profile, .listed = listed, .err = err};
    bool read = read_lines(&in, copy, repair);
    /*
     * Any error from matching is on an earlier line than the one at which reading stopped, so its message
     * wins.
     */
    if (!sections_match(profile, map, err) || !read)
        return NULL;
    if (!whole && !in.ended)
        sections_warn(
            profile, in.line, "ignored-rest",
            "LLVM ignores all that follows the NUL byte here; if the file is UTF-16, save it as UTF-8");
    else if (!profile->entries->len && !in.ended)
        sections_warn(profile, 0, "empty", "the profile lists no function");
    return g_steal_pointer(&profile);
}

struct sections_profile *sections_load(const char *path, const struct block_map *map, bool repair,
                                       struct error *err)
{
    g_autoptr(GBytes) file = file_read_up_to(path, SECTIONS_SIZE_LIMIT, err);
    return file ? sections_parse(g_bytes_get_data(file, NULL), g_bytes_get_size(file), path, map, repair, err)
                : NULL;
}
