/* The rules of response files are those of LLVM's TokenizeGNUCommandLine. */
#include "callgraph/compiler/words.h"

#include "callgraph/support/file.h"

#include <string.h>

/* The most that one command may read. A response file may name itself, so there has to be a limit. */
enum { MOST_RESPONSE_FILES = 1000 };

static const char *find_entry(const char *word, const char *list, bool all_prefixes)
{
    for (size_t length = 0; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        bool starred = list[length - 1] == '*';
        size_t compared = length - starred;
        if (!strncmp(word, list, compared) && (all_prefixes || starred || !word[compared]))
            return word + compared;
    }
    return NULL;
}

bool word_in(const char *word, const char *list)
{
    return word && find_entry(word, list, false);
}

const char *word_after(const char *word, const char *prefixes)
{
    return find_entry(word, prefixes, true);
}

static GStrv split(const char *at, const char *end, const char *quotes, const char *spaces)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GString) word = g_string_new(NULL);
    for (char quote = '\0'; at <= end; at++) {
        if (at == end || !*at || (!quote && strchr(spaces, *at))) {
            if (word->len)
                g_strv_builder_add(words, word->str);
            g_string_truncate(word, 0);
        } else if (*at == '\\' && at + 1 < end) {
            g_string_append_c(word, *++at);
        } else if (quote && *at == quote) {
            quote = '\0';
        } else if (!quote && strchr(quotes, *at)) {
            quote = *at;
        } else {
            g_string_append_c(word, *at);
        }
    }
    return g_strv_builder_end(words);
}

GStrv words_of_response(const char *text, size_t size)
{
    text = size ? text : "";
    return split(text + file_mark_length(text, size), text + size, "'\"", " \t\r\n");
}

GStrv words_of_record(const char *text)
{
    return split(text, text + strlen(text), "", " ");
}

static GStrv read_response_file(const char *directory, const char *name)
{
    struct error ignored;
    g_autofree char *path = g_canonicalize_filename(name, directory);
    g_autoptr(GBytes) bytes = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, &ignored) : NULL;
    return bytes ? words_of_response(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

static void push_backwards(GPtrArray *stack, char *const *words)
{
    for (guint i = g_strv_length((char **)words); i-- > 0;)
        g_ptr_array_add(stack, g_strdup(words[i]));
}

GStrv words_expand(char *const *words, const char *directory)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    push_backwards(waiting, words);
    for (unsigned files = 0; waiting->len;) {
        g_autofree char *word = g_ptr_array_steal_index(waiting, waiting->len - 1);
        g_auto(GStrv) inner =
            *word == '@' && files++ < MOST_RESPONSE_FILES ? read_response_file(directory, word + 1) : NULL;
        if (inner)
            push_backwards(waiting, inner);
        else
            g_strv_builder_add(all, word);
    }
    return g_strv_builder_end(all);
}

char *words_to_response(char *const *words)
{
    GString *text = g_string_new(NULL);
    for (; *words; words++) {
        for (const char *at = *words; *at; at++) {
            if (strchr(" \t\r\n\\'\"", *at))
                g_string_append_c(text, '\\');
            g_string_append_c(text, *at);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

/* Each job starts a line with a space, and every word of it is quoted. */
GPtrArray *words_of_jobs(const char *text)
{
    GPtrArray *jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (const char *start = text, *end = NULL; start && (start = strstr(start, "\n \"")); start = end) {
        bool quoted = false;
        for (end = start + 1; *end && (quoted || *end != '\n'); end++) {
            quoted ^= *end == '"';
            end += *end == '\\' && end[1];
        }
        g_ptr_array_add(jobs, words_of_response(start, (size_t)(end - start)));
    }
    return jobs;
}
