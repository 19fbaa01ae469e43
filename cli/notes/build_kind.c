#include "cli/notes/build_kind.h"

#include "callgraph/elf/file.h"
#include "sim/study/study_flags.h"

#include <string.h>

static const struct clang_command *command_of(const struct notes *notes, guint index)
{
    return ((const struct compile_note *)notes->compiles->pdata[index])->command;
}

static bool check_levels(const struct notes *notes, struct error *err)
{
    guint at_zero = 0, at_one = 0;
    for (guint i = 0; i < notes->compiles->len; i++) {
        at_zero += command_of(notes, i)->level == '0';
        at_one += command_of(notes, i)->level == '1';
    }
    if (2 * (at_zero + at_one) > notes->compiles->len)
        return error_set(
            err,
            "the build is at -O%d, and inlinesim models -O2, -O3, -Os and -Oz; configure a release "
            "build, as with -DCMAKE_BUILD_TYPE=Release or Meson's --buildtype=release",
            at_one > at_zero ? 1 : 0);
    return true;
}

/*
 * A multi-configuration generator defines CMAKE_INTDIR on each command. For the others, the build type is in
 * the nearest CMakeCache.txt above the program.
 */
static bool is_cmake_debug(const struct notes *notes)
{
    if (notes->compiles->len && clang_command_last(command_of(notes, 0), "-DCMAKE_INTDIR=*"))
        return clang_command_last(command_of(notes, 0), "-DCMAKE_INTDIR=\"Debug\"");
    g_autofree char *folder = g_strdup(((const struct elf_file *)notes->binaries->pdata[0])->path);
    while (strlen(folder) > strlen(notes->workspace->build)) {
        *strrchr(folder, '/') = '\0';
        g_autofree char *path = g_build_filename(folder, "CMakeCache.txt", NULL), *cache = NULL;
        if (g_file_get_contents(path, &cache, NULL, NULL))
            return g_regex_match_simple("^CMAKE_BUILD_TYPE:\\w+=(?i)debug$", cache,
                                        G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    }
    return false;
}

static bool check_lto_link(const struct link_note *link, const struct elf_file *binary, struct error *err)
{
    const char *name = strrchr(binary->path, '/') + 1;
    if (!link->seen)
        return error_set(
            err,
            "the link of %s runs LTO, and inlinesim cannot see its level and options; link with $CC "
            "or $CXX, or with $LDFLAGS",
            name);
    return link->command->lto_level >= '2' ||
           error_set(
               err,
               "the link of %s runs LTO at -O%c, and inlinesim models a link at -O2 or -O3; give it one of "
               "those",
               name, link->command->lto_level);
}

bool build_kind_check(const struct notes *notes, struct error *err)
{
    for (guint i = 0; i < notes->compiles->len; i++) {
        const char *profile = clang_command_last(
            command_of(notes, i), "-fauto-profile* -fprofile-use* -fprofile-sample-use* -fprofile-instr-use* "
                                  "-fno-profile-sample-use -fno-auto-profile");
        if (profile && !strstr(profile, notes->workspace->folder))
            return error_set(
                err, "the build has a profile of its own, which would win over inlinesim's; leave %s out",
                profile);
    }
    if (is_cmake_debug(notes))
        return error_set(err,
                         "this is CMake's Debug configuration, which a result leaves as it is; configure "
                         "with -DCMAKE_BUILD_TYPE=Release or RelWithDebInfo");
    bool ok = check_levels(notes, err), lto = build_kind_lto(notes);
    for (guint b = 0; ok && lto && b < notes->binaries->len; b++)
        ok = check_lto_link(&notes->links[b], notes->binaries->pdata[b], err);
    return ok;
}

const char *build_kind_lto(const struct notes *notes)
{
    guint thin = 0, full = 0;
    for (guint i = 0; i < notes->compiles->len; i++) {
        const struct clang_command *command = command_of(notes, i);
        if (!command)
            continue;
        thin += word_in(command->lto, "-flto=thin");
        full += word_in(command->lto, "-flto=full");
    }
    if (!thin && !full)
        return NULL;
    return thin >= full ? "-flto=thin" : "-flto=full";
}

bool build_kind_exports(const struct notes *notes)
{
    return notes->binaries->len > 1 || (notes->links->command && notes->links->command->exports_all);
}

/*
 * The commands that objects record include inlinesim's flags, so this reads the arguments that the launcher
 * was given. For a compile that bypassed it, $CFLAGS or $CXXFLAGS is the best evidence.
 */
bool build_kind_has_flag(const struct notes *notes, const char *name)
{
    for (guint i = 0; i < notes->compiles->len; i++) {
        const char *folder = ((const struct compile_note *)notes->compiles->pdata[i])->folder;
        const GPtrArray *sources = command_of(notes, i)->sources;
        bool plain_c = sources->len && g_str_has_suffix(sources->pdata[0], ".c");
        g_autoptr(ClangCommand) own =
            folder ? note_own_command(folder)
                   : study_variable_command(notes->workspace->environment, plain_c ? "CFLAGS" : "CXXFLAGS");
        if (own && clang_command_flag(own, name))
            return true;
    }
    return false;
}

static bool asks_for_probes(const struct notes *notes)
{
    return build_kind_has_flag(notes, "pseudo-probe-for-profiling");
}

bool build_kind_allows_probes(const struct notes *notes)
{
    for (guint b = 0; b < notes->binaries->len; b++)
        if (!notes->links[b].command->takes_a_script)
            return asks_for_probes(notes);
    return true;
}

enum study_probes build_kind_probes(const struct notes *notes)
{
    if (asks_for_probes(notes))
        return PROBES_LEFT;
    for (guint b = 0; b < notes->binaries->len; b++)
        if (notes->links[b].strips)
            return PROBES_DISCARDED;
    return PROBES_UNTIL_STRIP;
}
