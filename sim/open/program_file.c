#include "sim/open/program_file.h"

#include "callgraph/program/facts.h"

/* Reads up to the first character that is not white space. `first` is NUL if there is none. */
static bool find_first_character(struct file_stream *file, char *first, struct error *err)
{
    for (size_t at = 0; !file->ended;) {
        if (!file_read_piece(file, FILE_SIZE_LIMIT, err))
            return false;
        const char *text = (const char *)file->bytes->data;
        for (at = MAX(at, file_mark_length(text, file->bytes->len)); at < file->bytes->len; at++) {
            if (!g_ascii_isspace(text[at])) {
                *first = text[at];
                return true;
            }
        }
    }
    *first = '\0';
    return true;
}

bool program_file_runs_nothing(const char *path, struct error *err)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_auto(FileStream) file = {0};
    char first = '[';
    bool regular = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (regular && (!file_open(&file, path, err) || !find_first_character(&file, &first, err)))
        return false;
    return first != '[' ||
           error_at(
               err, path, 0,
               "a study may not have a compilation database or a pipe for its facts, since commands in it "
               "would run unseen; read it, and give it to `inlinesim import`");
}

bool program_file_open(struct file_stream *file, const char *path, enum program_file *kind, struct error *err)
{
    char first = '\0';
    if (!file_open(file, path, err) || !find_first_character(file, &first, err))
        return false;
    const char *text = (const char *)file->bytes->data;
    if (file_is_utf16(text, file->bytes->len))
        return error_at(err, path, 0, "the file is UTF-16; save it as UTF-8");
    *kind = PROGRAM_FACTS;
    if (first == '{' || facts_are_compact(text, file->bytes->len))
        return true;
    switch (first) {
    case '\0':
        return error_at(err, path, 0, "the file is empty");
    case '#':
    case '/':
    case '`':
        return error_at(
            err, path, 0,
            "neither IR nor JSON may start with a comment or a code fence of this kind; remove it");
    case '\x7f':
        return error_at(err, path, 0, "this is machine code, and IR or a facts file is needed here");
    default:
        *kind = first == '[' ? PROGRAM_COMMANDS : PROGRAM_IR;
        return true;
    }
}

static bool add_facts(struct program *program, const char *path, struct error *err)
{
    g_auto(FileStream) file = {0};
    enum program_file kind = PROGRAM_IR;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) && !program_file_open(&file, path, &kind, err))
        return false;
    if (kind != PROGRAM_FACTS)
        return error_at(err, path, 0,
                        "this is no facts file; make one with `inlinesim import`, since the library "
                        "starts no other program");
    return facts_read(program, &file, err);
}

struct program *program_from_facts(const GPtrArray *paths, struct error *err)
{
    struct program *program = program_new(FACTS_FROM_FILE);
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++)
        ok = add_facts(program, paths->pdata[i], err);
    if (ok && (program->module_count || error_at(err, paths->pdata[0], 0, "the facts hold no module")))
        return program;
    program_free(program);
    return NULL;
}
