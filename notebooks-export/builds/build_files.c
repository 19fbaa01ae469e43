#include "notebooks-export/builds/build_files.h"

#include "callgraph/support/demangle.h"
#include "notebooks-export/builds/cargo_files.h"
#include "notebooks-export/builds/clang_files.h"
#include "notebooks-export/builds/meson_file.h"
#include "notebooks-export/builds/templates.h"
#include "sim/study/study_flags.h"

#include <string.h>

static const char *study_variable(const struct build_plan *plan, const char *name)
{
    const char *value = plan->study ? g_environ_getenv(plan->study->build.environment, name) : NULL;
    return value && *value ? value : NULL;
}

/* What follows "clang" in the name of the study's compiler, or else of the facts' one. To be freed. */
static char *release_suffix(const struct build_plan *plan)
{
    const char *name = plan->study ? plan->study->build.compiler : NULL;
    if (name && g_regex_match_simple("^clang(-\\d+)?\\z", name, G_REGEX_RAW, 0))
        return g_strdup(name + strlen("clang"));
    /* In LLVM's own layout, `clang` is a link to the only program that has the number. */
    g_autofree char *suffix = g_strdup_printf("-%u", plan->testbed->build.release),
                    *cxx = g_strconcat("clang++", suffix, NULL), *numbered = g_find_program_in_path(cxx),
                    *plain = g_find_program_in_path("clang"), *real = plain ? realpath(plain, NULL) : NULL;
    return g_strdup(!numbered && real && g_str_has_suffix(real, suffix) ? "" : suffix);
}

static GStrv compiler_words(const struct build_plan *plan, const char *variable, const char *usual)
{
    const char *command = study_variable(plan, variable);
    GStrv words = NULL;
    if (command && !g_file_test(command, G_FILE_TEST_IS_REGULAR) &&
        g_shell_parse_argv(command, NULL, &words, NULL))
        return words;
    g_autofree char *suffix = release_suffix(plan), *name = g_strconcat(usual, suffix, NULL);
    return g_strdupv((char *[]){command ? (char *)command : name, NULL});
}

/* Meson would take a plain llvm-ar, which may be too old for the bitcode of a numbered clang. */
static char *archiver_for_meson(const struct build_plan *plan)
{
    g_autofree char *suffix = release_suffix(plan);
    const struct study_build *build = study_recorded_build(plan->study);
    bool needed = build && plan->testbed->build.lto != LTO_NONE &&
                  g_str_has_suffix(build->compiler, suffix) && *suffix && !study_variable(plan, "AR");
    return needed ? g_strconcat("llvm-ar", suffix, NULL) : NULL;
}

static char *words_for_make(char *const *words)
{
    GString *value = g_string_new(NULL);
    for (; *words; words++) {
        g_autofree char *line = g_strdelimit(g_strdup(*words), "\r\n#", '?');
        flags_append_quoted(g_string_append_c(value, ' '), line);
    }
    g_string_replace(value, "$", "$$", 0);
    return g_string_free(value, FALSE);
}

/* The names of the clangs in these commands, if they need no quotes, with spaces between. To be freed. */
static char *compiler_names(char *const *cc, char *const *cxx)
{
    GString *names = g_string_new(NULL);
    for (char *const *const *words = (char *const *const[]){cc, cxx, NULL}; *words; words++) {
        for (char *const *word = *words; *word; word++) {
            g_autofree char *name = g_path_get_basename(*word);
            if (g_regex_match_simple("^(\\w[\\w-]*-)?clang[\\w.+-]*\\z", name, G_REGEX_RAW, 0))
                g_string_append_printf(names, "%s%s", names->len ? " " : "", name);
        }
    }
    return g_string_free(names, FALSE);
}

static void add_file(BuildFileArray *files, const char *name, char *text)
{
    struct build_file file = {name, text};
    array_push(files, file);
}

static void add_build_systems(BuildFileArray *files, const struct build_plan *plan)
{
    g_auto(GStrv) cc = compiler_words(plan, "CC", "clang"), cxx = compiler_words(plan, "CXX", "clang++");
    g_autofree char *archiver = archiver_for_meson(plan), *make_cc = words_for_make(cc),
                    *make_cxx = words_for_make(cxx), *names = compiler_names(cc, cxx);
    add_file(files, CLANG_WRAPPER, g_strdup(template_clang_wrapper));
    add_file(files, "inlinesim.cmake", g_strdup(template_cmake));
    add_file(files, MESON_FILE, meson_file(cc, cxx, archiver));
    add_file(files, "inlinesim.mk",
             template_fill(template_make,
                           (const char *[]){"@NAMES@", names, "@CC@", make_cc, "@CXX@", make_cxx, NULL}));
}

static void add_clang_files(BuildFileArray *files, const struct build_plan *plan)
{
    char *link = clang_link_config(plan);
    add_file(files, LINK_CONFIG, link);
    add_file(files, COMPILE_CONFIG, clang_compile_config(plan, link));
    if (plan->export->levels.marks)
        add_file(files, ANY_LTO_CONFIG, g_strdup(UNVERIFIED_LINK));
    if (plan_probes(plan) == PROBES_UNTIL_STRIP)
        add_file(files, PROBES_SCRIPT, g_strdup(template_probes_script));
    if (plan_probes(plan) != PROBES_LEFT)
        add_file(files, NO_PROBES_SCRIPT, g_strdup(template_no_probes_script));
    add_build_systems(files, plan);
    g_autoptr(GString) everything = g_string_new(plan->digest);
    for (guint i = 0; i < files->len; i++)
        g_string_append(everything, files->at[i].text);
    add_file(files, STAMP, clang_stamp(everything->str));
}

/* A project may optimise its dev profile, and study that. Cargo puts its programs in a folder "debug". */
static bool studies_dev_profile(const struct study *study)
{
    const char *program = study_recorded_build(study) ? study->build.binaries[0] : NULL;
    return program && g_regex_match_simple("(^|/)debug/(deps/|examples/)?[^/]+\\z", program, G_REGEX_RAW, 0);
}

/* The flags for rustc itself. They come after Cargo's, so an optimisation level among them wins. */
static GStrv rustc_own_flags(const struct build_plan *plan)
{
    enum rival rival = plan->export->rival;
    const struct study_build *recorded = study_recorded_build(plan->study);
    g_auto(GStrv) needed = recorded ? g_strdupv(recorded->flags) : study_rust_flags(plan->testbed->profile);
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (char **flag = needed; *flag && plan->profile; flag++)
        g_strv_builder_add(flags, *flag);
    if (rival == RIVAL_OS || rival == RIVAL_OZ)
        g_strv_builder_add(flags, rival == RIVAL_OS ? "-Copt-level=s" : "-Copt-level=z");
    return g_strv_builder_end(flags);
}

static void add_cargo_files(BuildFileArray *files, const struct build_plan *plan)
{
    const struct export *export = plan->export;
    g_autoptr(GPtrArray) options = flags_for_llvm(&export->for_clang);
    for (guint i = 0; i < export->levels.for_all->len; i++)
        g_ptr_array_add(options, g_strdup(export->levels.for_all->pdata[i]));
    if (isfinite(export->link_stack_limit))
        g_ptr_array_add(options, g_strdup_printf("-inline-max-stacksize=%.0f", export->link_stack_limit));
    g_auto(GStrv) own = rustc_own_flags(plan);
    struct rustc_flags flags = {own,
                                options,
                                plan->profile,
                                export->replays[AT_COMPILE].name,
                                export->level_file.name,
                                .spares_dev_profile = !studies_dev_profile(plan->study)};
    g_autofree char *digest = rustc_flags_digest(&flags, plan->digest);
    flags.plan = digest;
    g_autofree char *body = rustc_wrapper_body(&flags);
    add_file(files, CARGO_CONFIG, cargo_config(plan->folder, digest));
    add_file(files, RUSTC_WRAPPER, g_strconcat("#!/bin/sh\n", body, NULL));
}

static void clear_file(void *element)
{
    g_free(((struct build_file *)element)->text);
}

BuildFileArray *build_files_new(const struct build_plan *plan)
{
    BuildFileArray *files = array_new_owning(BuildFileArray, clear_file);
    if (plan->export->rust)
        add_cargo_files(files, plan);
    else
        add_clang_files(files, plan);
    return files;
}

bool build_files_check_folder(const char *path, struct error *err)
{
    static const struct {
        const char *letters, *tool;
    } unusable[] = {{"\"$;\\|", "CMake"}, {":*?", "make"}};
    const char *advice = "give --out a folder whose whole path has none";
    for (const char *letter = path; *letter; letter++) {
        if (g_ascii_iscntrl(*letter))
            return error_at(err, path, 0, "build systems cannot use a path with a %s; %s",
                            *letter == '\n' ? "line break" : "control character", advice);
        for (size_t i = 0; i < G_N_ELEMENTS(unusable); i++)
            if (strchr(unusable[i].letters, *letter))
                return error_at(err, path, 0, "%s cannot use a path with a '%c'; %s", unusable[i].tool,
                                *letter, advice);
    }
    return g_utf8_validate(path, -1, NULL) ||
           error_at(err, path, 0, "Meson and Cargo cannot use a path with bytes that are not UTF-8; %s",
                    advice);
}

void build_files_describe(GString *out, const struct study *study, bool rust, const char *folder)
{
    g_autoptr(GString) quoted = g_string_new(NULL), variables = g_string_new(NULL);
    flags_append_quoted(quoted, folder);
    for (char **entry = study ? study->build.environment : NULL; entry && *entry; entry++)
        flags_append_quoted(g_string_append_c(variables, ' '), *entry);
    g_autofree char *shown = readable_name(quoted->str, true),
                    *exported = readable_name(variables->str, true);
    g_string_append(out, rust ? "Build as you did, with this:\n" : "Build as you did, with one of these:\n");
    if (variables->len)
        g_string_append_printf(out, "  (after: export%s)\n", exported);
    if (rust)
        g_string_append_printf(
            out, "  env -u RUSTC_WRAPPER cargo build --release --config %s/" CARGO_CONFIG " ...\n", shown);
    else
        g_string_append_printf(out,
                               "  cmake ... -DCMAKE_PROJECT_INCLUDE=%s%s/inlinesim.cmake\n"
                               "  meson setup ... --native-file %s/inlinesim.ini\n"
                               "  make -f Makefile -f %s/inlinesim.mk ...\n",
                               g_path_is_absolute(folder) ? "" : "\"$PWD\"/", shown, shown, shown);
}
