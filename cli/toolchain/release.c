#include "cli/toolchain/release.h"

#include "callgraph/compiler/ir_file.h"
#include "callgraph/support/file.h"
#include "callgraph/support/helper.h"
#include "cli/cli.h"
#include "cli/toolchain/private_file.h"

#include <sys/utsname.h>

enum { LAST_SOUGHT = 99 };

static const struct helper import_helper = {
    .name = "inlinesim-import",
    .job = "reading IR",
    .remedy = "install llvm-19-dev or a newer one and run make again, or give a facts file"};

static uint32_t chosen;
static char compiler_folder[PATH_MAX];

void release_choose(const struct argp_state *state, const char *text)
{
    chosen = parse_count(state, "--llvm-version", text, OLDEST_LLVM, LAST_SOUGHT);
}

uint32_t release_chosen(void)
{
    return chosen;
}

uint32_t release_of_files(const GPtrArray *paths)
{
    uint32_t newest = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : newest)
    for (guint i = 0; i < paths->len; i++) {
        struct error ignored; /* The importer reports it. */
        g_autoptr(GBytes) bytes = file_read(paths->pdata[i], &ignored);
        uint32_t release =
            bytes ? ir_file_release(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : 0;
        newest = MAX(newest, release);
    }
    return newest;
}

void release_look_beside(const char *folder)
{
    g_strlcpy(compiler_folder, folder, sizeof compiler_folder);
}

/* To be freed; NULL if there is none. From 18 on, the first version of each release is N.1. */
static char *find_library(uint32_t release)
{
    struct utsname host = {0};
    uname(&host);
    g_autofree char *clang = g_find_program_in_path("clang"), *real = clang ? realpath(clang, NULL) : NULL,
                    *beside = real ? g_path_get_dirname(real) : g_strdup(""),
                    *all = g_strjoin(":", compiler_folder, beside, "/usr/bin", g_getenv("PATH"), NULL),
                    *name = g_strdup_printf("libLLVM.so.%u.1", release),
                    *multiarch = g_strdup_printf("lib/%s-linux-gnu", host.machine);
    g_auto(GStrv) folders = g_strsplit(all, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        for (const char **lib = (const char *[]){"lib64", multiarch, "lib", NULL}; **folder == '/' && *lib;
             lib++) {
            g_autofree char *path = g_build_filename(*folder, "..", *lib, name, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return realpath(path, NULL);
        }
    }
    return NULL;
}

GStrv release_importer(uint32_t release)
{
    struct error ignored;
    g_autofree char *linked = release == MAIN_LLVM ? helper_find(&import_helper, &ignored) : NULL;
    if (linked)
        return g_strdupv((char *[]){linked, NULL});
    g_autofree char *library = find_library(release),
                    *loader = library ? private_file("inlinesim-import-with", &ignored) : NULL,
                    *importer = loader ? private_file("inlinesim-import.so", &ignored) : NULL;
    return importer ? g_strdupv((char *[]){loader, library, importer, NULL}) : NULL;
}

Uint32Array *release_candidates(uint32_t release, struct error *err)
{
    g_autoptr(Uint32Array) fit = array_new(Uint32Array);
    uint32_t newest = 0;
    for (uint32_t tried = OLDEST_LLVM; tried <= LAST_SOUGHT; tried++) {
        g_auto(GStrv) importer = release_importer(tried);
        if (!importer)
            continue;
        newest = tried;
        if (chosen ? tried == chosen : tried >= release)
            array_push(fit, tried);
    }
    /* If no importer is new enough, the newest is tried. It often can read the IR, and says so if not. */
    if (newest && !fit->len && !chosen)
        array_push(fit, newest);
    if (fit->len)
        return g_steal_pointer(&fit);
    if (newest)
        error_format(err, NULL, 0, "there is no importer for LLVM %u; " IR_READER_REMEDY, chosen, chosen);
    else
        g_free(helper_find(&import_helper, err));
    return NULL;
}

char *release_tool(const char *name, uint32_t release)
{
    release = chosen ? chosen : release >= OLDEST_LLVM ? release : MAIN_LLVM;
    for (uint32_t tried = release; tried <= (chosen ? chosen : LAST_SOUGHT); tried++) {
        g_autofree char *numbered = g_strdup_printf("%s-%u", name, tried);
        g_autofree char *path = g_find_program_in_path(numbered);
        if (path)
            return g_steal_pointer(&numbered);
    }
    /* Only Debian and its relatives put the release in the programs' names. */
    g_autofree char *plain = g_find_program_in_path(name);
    return plain ? g_strdup(name) : g_strdup_printf("%s-%u", name, release);
}
