#include "cli/record/notes.h"

#include "callgraph/elf/linking.h"
#include "callgraph/support/file.h"
#include "cli/record/crates.h"
#include "inliner/setting.h"
#include "sim/study/sources.h"

#include <string.h>

#define DUMP_OPTION "-ir-dump-directory="

/* The last word that a pattern matches; NULL if there is none. */
static const char *last_match(char *const *words, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    const char *found = NULL;
    for (; *words; words++)
        found = g_regex_match(regex, *words, 0, NULL) ? *words : found;
    return found;
}

static bool is_one_of(const char *path, const GPtrArray *binaries)
{
    g_autofree char *digest = file_digest(path);
    for (guint i = 0; digest && i < binaries->len; i++) {
        g_autofree char *wanted = file_digest(((const struct elf_file *)binaries->pdata[i])->path);
        if (!g_strcmp0(digest, wanted))
            return true;
    }
    return false;
}

static bool links_one_of(const char *note, const GPtrArray *binaries)
{
    g_auto(GStrv) words = note_read(note, "arguments", '\0');
    for (char **word = words; *word && word[1]; word++) {
        g_autofree char *output =
            g_str_equal(*word, "-o") ? g_canonicalize_filename(word[1], words[0]) : NULL;
        if (output && is_one_of(output, binaries))
            return true;
    }
    g_autofree char *kept = g_build_filename(note, "output", NULL);
    return is_one_of(kept, binaries);
}

/* The launcher's folders have random names, so the order is that of the sources. */
static int by_command(const void *a, const void *b)
{
    for (char **x = *(char **const *)a, **y = *(char **const *)b; *x || *y; x++, y++)
        if (g_strcmp0(*x, *y) && !(*x && *y && strstr(*x, DUMP_OPTION) && strstr(*y, DUMP_OPTION)))
            return g_strcmp0(*x, *y);
    return 0;
}

static void find_dumps(struct notes *notes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < notes->commands->len; i++) {
        const char *option = last_match(notes->commands->pdata[i], DUMP_OPTION);
        char *folder = option ? strstr(option, DUMP_OPTION) + strlen(DUMP_OPTION) : NULL;
        if (!folder || !g_hash_table_add(seen, folder))
            continue;
        g_ptr_array_add(notes->compiles, g_path_get_dirname(folder));
        if (g_file_test(folder, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(notes->dumps, g_strdup(folder));
    }
}

struct notes notes_read(const struct workspace *workspace, const GPtrArray *binaries)
{
    struct notes notes = {workspace,
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                          g_hash_table_new(NULL, NULL),
                          g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new_with_free_func(g_free)};
    if (workspace->cc->rust) {
        crates_read(&notes, ((const struct elf_file *)binaries->pdata[0])->path);
        return notes;
    }
    for (guint b = 0; b < binaries->len; b++) {
        g_autoptr(GPtrArray) commands = elf_file_commands(binaries->pdata[b]);
        for (guint i = 0; i < commands->len; i++) { /* clang puts a backslash before a space in a word. */
            GStrv words = g_regex_split_simple("(?<!\\\\) ", commands->pdata[i], G_REGEX_RAW, 0);
            g_ptr_array_add(notes.commands, words);
            g_hash_table_insert(notes.binary_of, words, GUINT_TO_POINTER(b));
        }
    }
    g_ptr_array_sort(notes.commands, by_command);
    find_dumps(&notes);
    bool every_compile = !notes.compiles->len;
    g_autofree char *folder = workspace_path(workspace, "notes");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *note = g_build_filename(folder, name, NULL);
        if (every_compile)
            g_ptr_array_add(notes.compiles, g_strdup(note));
        if (g_str_has_prefix(name, "link.") && links_one_of(note, binaries))
            g_ptr_array_add(notes.links, g_strdup(note));
    }
    return notes;
}

void notes_clear(struct notes *notes)
{
    g_clear_pointer(&notes->commands, g_ptr_array_unref);
    g_clear_pointer(&notes->binary_of, g_hash_table_unref);
    g_clear_pointer(&notes->compiles, g_ptr_array_unref);
    g_clear_pointer(&notes->links, g_ptr_array_unref);
    g_clear_pointer(&notes->dumps, g_ptr_array_unref);
}

/* The word that most objects end with among those of a pattern; "" stands for none. */
static const char *usual_word(const struct notes *notes, const char *pattern)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *usual = "";
    for (guint i = 0, most = 0; i < notes->commands->len; i++) {
        const char *word = last_match(notes->commands->pdata[i], pattern);
        word = word ? word : "";
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, word)) + 1;
        g_hash_table_insert(counts, (char *)word, GUINT_TO_POINTER(count));
        usual = count > most ? word : usual;
        most = MAX(most, count);
    }
    return usual;
}

static GStrv link_words(const struct notes *notes)
{
    const char *flags = g_environ_getenv(notes->workspace->environment, "LDFLAGS");
    return notes->links->len ? note_read(notes->links->pdata[0], "arguments", '\0')
                             : g_strsplit(flags ? flags : "", " ", -1);
}

/* The user's own options for LLVM's inliners. */
static void add_llvm_options(GStrvBuilder *options, char **command)
{
    for (char **word = command; *word && word[1]; word++) {
        struct setting setting = setting_default(&policy_llvm);
        struct error ignored;
        bool modelled = false;
        if (g_str_equal(*word, "-mllvm") && setting_apply_llvm(&setting, word[1], &modelled, &ignored) &&
            modelled)
            g_strv_builder_add(options, word[1]);
    }
    if (last_match(command, "^-fprofile-sample-accurate$"))
        g_strv_builder_add(options, "-profile-sample-accurate");
}

GStrv notes_options(const struct notes *notes, bool has_libraries, struct error *err)
{
    if (notes->workspace->cc->rust)
        return crates_options(notes);
    const char *level = usual_word(notes, "^-O(\\d*|g|s|z|fast)$"),
               *lto = usual_word(notes, "^-f(lto(=.*)?|no-lto)$");
    if (g_regex_match_simple("^-O[01g]?$", level, 0, 0)) {
        error_format(
            err, NULL, 0,
            "the build is at %s, and inlinesim models -O2, -O3, -Os and -Oz; configure a release build, as "
            "with -DCMAKE_BUILD_TYPE=Release or Meson's --buildtype=release",
            level);
        return NULL;
    }
    const char *profile = usual_word(notes, "^-f(auto-profile|profile-(sample-|instr-)?use)");
    if (*profile && !strstr(profile, notes->workspace->folder)) {
        error_format(err, NULL, 0,
                     "the build has a profile of its own, which would win over inlinesim's; leave %s out",
                     profile);
        return NULL;
    }
    g_auto(GStrv) link = link_words(notes);
    const char *gc = last_match(link, "-gc-sections(,|$)");
    bool with_lto = g_str_has_prefix(lto, "-flto");
    bool collects = gc && !strstr(gc, "no-gc-sections") && *usual_word(notes, "^-ffunction-sections$");
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_strv_builder_add(options, *level ? level : "-O2");
    g_strv_builder_add(options, with_lto ? lto : "-fno-lto");
    if (!with_lto) /* LTO drops what nothing uses, with that option or without. */
        g_strv_builder_add(options, collects ? "--gc-sections" : "--no-gc-sections");
    if (has_libraries || last_match(link, "^(-rdynamic|-shared|(-Wl,(.*,)?)?(-?-export-dynamic|-E)(,.*)?)$"))
        g_strv_builder_add(options, "-rdynamic");
    add_llvm_options(options, notes->commands->pdata[0]);
    return g_strv_builder_end(options);
}

bool notes_load_remarks(const struct notes *notes, const char *log, struct remarks *remarks,
                        struct error *err)
{
    if (notes->workspace->cc->rust)
        return crates_load_remarks(notes, remarks, err);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_ptr_array_extend(folders, notes->compiles, NULL, NULL);
    for (guint i = 0; i < notes->links->len; i++)
        if (!g_ptr_array_find_with_equal_func(notes->compiles, notes->links->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(folders, notes->links->pdata[i]);
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], "messages", NULL), *text = NULL;
        size_t size = 0;
        if (g_file_get_contents(path, &text, &size, NULL) && strstr(text, "inlined into") &&
            !remarks_parse(remarks, path, text, size, err))
            return false;
    }
    return remarks->all->len || remarks_load(remarks, log, err);
}
