#include "callgraph/compiler/ir_file.h"

#include <string.h>

/* The place just after the first `text` from `at` on. NULL if there is none, or if `at` is NULL. */
static const char *after(const char *at, const char *end, const char *text)
{
    const char *found = at && at < end ? memmem(at, (size_t)(end - at), text, strlen(text)) : NULL;
    return found ? found + strlen(text) : NULL;
}

static const char *after_last(const char *at, const char *end, const char *text)
{
    const char *last = NULL;
    while ((at = after(at, end, text)))
        last = at;
    return last;
}

static uint32_t number_at(const char *at, const char *end)
{
    g_autofree char *digits = at ? g_strndup(at, (size_t)MIN(end - at, 9)) : NULL;
    return digits ? (uint32_t)g_ascii_strtoull(digits, NULL, 10) : 0;
}

/* Rust's IR does not name its LLVM. It moves to a new one about every fourth release. */
static uint32_t release_in_rust(uint32_t minor)
{
    static const uint32_t first_with[] = {78, 82, 87, 91, 95};
    enum { FIRST_LISTED = 18, RELEASES_APART = 4 };
    uint32_t reached = 0;
    while (reached < G_N_ELEMENTS(first_with) && minor >= first_with[reached])
        reached++;
    uint32_t beyond = reached == G_N_ELEMENTS(first_with) ? minor - first_with[reached - 1] : 0;
    return FIRST_LISTED - 1 + reached + (beyond / RELEASES_APART);
}

#define CLANG_MARK "clang version "
#define RUST_MARK "rustc version 1."

/* The program's own strings come before the metadata, so the last mention counts. */
bool ir_file_is_rust(const char *data, size_t size)
{
    const char *rust = size ? after_last(data, data + size, RUST_MARK) : NULL;
    return rust && !after(rust, data + size, CLANG_MARK);
}

uint32_t ir_file_release(const char *data, size_t size)
{
    enum { IMPLAUSIBLE = 100 };
    if (!size)
        return 0;
    bool rust = ir_file_is_rust(data, size);
    uint32_t number = number_at(after_last(data, data + size, rust ? RUST_MARK : CLANG_MARK), data + size);
    uint32_t release = rust ? release_in_rust(number) : number;
    return release < IMPLAUSIBLE ? release : 0;
}

/* A module ends with its metadata, one node to a line, numbered from 0 without a gap. */
size_t ir_file_length(const char *data, size_t size)
{
    static const char heading[] = "; *** IR Dump ", first[] = "\n!0 = ";
    if (size < strlen(heading) || memcmp(data, heading, strlen(heading)) != 0)
        return size;
    const char *end = data + size, *line = after(data, end, first);
    if (!line)
        return size;
    line -= strlen(first) - 1;
    for (uint32_t number = 0; line; number++, line = after(line, end, "\n")) {
        char start[16];
        size_t length = (size_t)g_snprintf(start, sizeof start, "!%u = ", number);
        if ((size_t)(end - line) < length || memcmp(line, start, length) != 0)
            return (size_t)(line - data);
    }
    return size;
}

char *ir_file_directory(const char *data, size_t size)
{
    const char *end = size ? data + size : data;
    const char *file = after(after(data, end, "distinct !DICompileUnit("), end, " file: !");
    g_autofree char *node = g_strdup_printf("\n!%u = !DIFile(", number_at(file, end));
    const char *start = file ? after(after(data, end, node), end, " directory: \"") : NULL;
    const char *stop = after(start, end, "\"");
    return stop ? g_strndup(start, (size_t)(stop - 1 - start)) : g_strdup("");
}

/* The name is read from the ModuleID comment, since `source_filename` has it with escapes. */
char *ir_file_source(const char *data, size_t size)
{
    const char *end = size ? data + size : data;
    const char *start = after(data, end, "; ModuleID = '"), *stop = after(start, end, "'\nsource_filename");
    return stop ? g_strndup(start, (size_t)(stop - start) - strlen("'\nsource_filename")) : NULL;
}

/* Bitcode holds the summary's name as plain text too. */
bool ir_file_is_from_link(const char *data, size_t size)
{
    static const char heading[] = "; ";
    bool text = size > strlen(heading) && !memcmp(data, heading, strlen(heading));
    return size && after(data, data + size, text ? "!\"ProfileSummary\"" : "ProfileSummary");
}
