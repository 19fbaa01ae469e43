#include "cli/guard.h"

#include "callgraph/support/file.h"
#include "cli/dump_folder.h"
#include "sim/study/study.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Paths and not inodes: a file that has gone since may have left its inode to an output. */
static GPtrArray *inputs;

static void guard_study(const struct study *study)
{
    const char *names[] = {STUDY_FILE, study->profile, study->facts, study->calibration};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++)
        g_ptr_array_add(inputs, study_path(study, names[i]));
}

char *guard_input(const char *path)
{
    struct error ignored; /* Whoever reads the folder reports its faults. */
    if (!inputs)
        inputs = g_ptr_array_new();
    g_autoptr(Study) study = study_open(path, &ignored);
    if (study)
        guard_study(study);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        dump_folder_list(inputs, path, &ignored);
    else
        g_ptr_array_add(inputs, g_strdup(strcmp(path, "-") ? path : "/dev/stdin"));
    return (char *)path;
}

bool guard_check(const char *path, struct error *err)
{
    /* A terminal or /dev/null can be read and written at once. */
    if (!inputs || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    for (guint i = 0; i < inputs->len; i++)
        if (file_same(path, inputs->pdata[i]))
            return error_at(err, path, 0, "this is the input %s, and would be replaced; write somewhere else",
                            (const char *)inputs->pdata[i]);
    return true;
}

bool guard_is_input(const char *path)
{
    struct error ignored;
    return !guard_check(path, &ignored);
}

bool guard_write(const char *path, const void *data, size_t size, struct error *err)
{
    return guard_check(path, err) && file_write(path, data, size, err);
}

char *folder_prepare(const char *folder, struct error *err)
{
    char *absolute = g_mkdir_with_parents(folder, 0777) ? NULL : realpath(folder, NULL);
    if (absolute && !access(absolute, W_OK))
        return absolute;
    error_format(err, folder, 0, "cannot use this folder: %s", g_strerror(errno));
    g_free(absolute);
    return NULL;
}

bool folder_check(const char *folder, const char *name, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return guard_check(path, err);
}
