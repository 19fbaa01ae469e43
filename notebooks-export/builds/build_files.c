#include "notebooks-export/builds/build_files.h"

#include "callgraph/support/demangle.h"
#include "notebooks-export/builds/cargo_files.h"
#include "sim/study/study_flags.h"

#include <string.h>

#define STAMP "inlinesim-plan.h"

static const char cmake_file[] =
    "# Written by inlinesim. Use: cmake -DCMAKE_PROJECT_INCLUDE=/path/to/inlinesim.cmake\n"
    "include_guard(GLOBAL)\n"
    "foreach(inlinesim_language C CXX)\n"
    "  set(inlinesim_id \"${CMAKE_${inlinesim_language}_COMPILER_ID}\")\n"
    "  if(inlinesim_id AND NOT inlinesim_id MATCHES Clang)\n"
    "    message(FATAL_ERROR \"${CMAKE_CURRENT_LIST_FILE} is for clang, and this build uses ${inlinesim_id}. "
    "\"\n"
    "      \"Set CC and CXX, as in CC=clang-19 CXX=clang++-19, and configure a new folder.\")\n"
    "  endif()\n"
    "endforeach()\n"
    "add_compile_options(\"$<$<COMPILE_LANGUAGE:C,CXX>:--config=${CMAKE_CURRENT_LIST_DIR}/" COMPILE_CONFIG
    ">\")\n"
    "add_link_options(\"--config=${CMAKE_CURRENT_LIST_DIR}/" LINK_CONFIG "\")\n";

/* The flags go in CC, which even a Makefile with fixed CFLAGS uses. MAKEFILE_LIST does not quote spaces. */
static const char make_file[] =
    "# Written by inlinesim. Use: make -f Makefile -f path/to/inlinesim.mk, or include it last in a "
    "Makefile.\n"
    "inlinesim_quote = '$(subst ','\\'',$(1))'\n"
    "inlinesim_dir := $(shell file=$(call inlinesim_quote,$(MAKEFILE_LIST)); \\\n"
    "    until [ -f \"$$file\" ] || [ \"$$file\" = \"$$rest\" ]; do rest=$$file; file=$$(printf %s "
    "\"$$file\" | cut -d ' ' -f 2-); done; \\\n"
    "    CDPATH= cd -- \"$$(dirname -- \"$$file\")\" && pwd)\n"
    "inlinesim_link := $(call inlinesim_quote,--config=$(inlinesim_dir)/" LINK_CONFIG ")\n"
    "inlinesim_flags := $(call inlinesim_quote,--config=$(inlinesim_dir)/" COMPILE_CONFIG
    ") $(inlinesim_link)\n"
    "inlinesim_compiler = $(if $(filter default,$(origin $(1))),$(2),$($(1))) $(inlinesim_flags)\n"
    "override CC := $(call inlinesim_compiler,CC,$(inlinesim_cc))\n"
    "override CXX := $(call inlinesim_compiler,CXX,$(inlinesim_cxx))\n"
    "inlinesim_escape = $(subst $() ,\\ ,$(1))\n"
    ".EXTRA_PREREQS += $(call inlinesim_escape,$(inlinesim_dir)/" STAMP ")\n"
    "# Automake's Makefiles start others, and libtool links a library with the compiler that it was "
    "configured with.\n"
    "ifdef am__cd\n"
    "ifdef LIBTOOL\n"
    "override LDFLAGS += -Wc,$(inlinesim_link)\n"
    "endif\n"
    "override AM_MAKEFLAGS += $(foreach name,CC CXX LDFLAGS,$(name)=$(call inlinesim_quote,$($(name))))\n"
    "endif\n";

/* A build's own level wins over this one. clang warns of a function that has samples and no lines. */
char *common_flags(char *const *study_flags)
{
    GString *out = g_string_new("-O2\n-Wno-backend-plugin\n");
    for (; *study_flags; study_flags++) {
        flags_append_quoted(out, *study_flags);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

static GString *movable(const struct build_plan *plan, enum lto_step step)
{
    g_autofree char *profile = g_build_filename("<CFGDIR>", plan->profile, NULL);
    g_autofree char *flags = export_flags(plan->export, profile, "<CFGDIR>", step);
    GString *text = g_string_new(flags);
    g_string_replace(text, "\\<CFGDIR\\>", "<CFGDIR>", 0);
    return text;
}

/* The ThinLTO cache overlooks -plugin-opt. So the link's options leave a mark in each object's debug
 * information. */
static char *cache_mark(const struct build_plan *result, const char *link)
{
    if (result->testbed->build.lto != LTO_THIN)
        return g_strdup("");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, link, -1);
    return g_strdup_printf("-Xclang -dwarf-debug-flags -Xclang inlinesim=%.16s\n", digest);
}

static char *compile_config(const struct build_plan *result, const char *link)
{
    char *probes[] = {result->testbed->profile->probe_based ? "-fpseudo-probe-for-profiling" : NULL, NULL};
    bool recorded = result->study && result->study->build.command;
    g_autofree char *common = common_flags(recorded ? result->study->build.flags : probes);
    g_autoptr(GString) own = movable(result, AT_COMPILE);
    g_autofree char *mark = cache_mark(result, link);
    return g_strconcat(common, own->str, mark, "-include <CFGDIR>/" STAMP "\n", NULL);
}

/* Unlike -mllvm, -plugin-opt suits every linker, once -flto has given it LLVM. */
static char *link_config(const struct build_plan *result)
{
    enum lto lto = result->testbed->build.lto;
    if (lto == LTO_NONE)
        return g_strdup("# Without LTO, the link needs nothing.\n");
    GString *text = movable(result, AT_LINK);
    g_string_replace(text, "-Wl,-mllvm,", "-Xlinker -plugin-opt=", 0);
    g_string_replace(text, "-Xlinker -mllvm=", "-Xlinker -plugin-opt=", 0);
    return g_string_free(g_string_prepend(text, lto == LTO_THIN ? "-flto=thin\n" : "-flto=full\n"), FALSE);
}

static char *stamp(const char *files, const char *compile, const char *link)
{
    g_autofree char *all = g_strconcat(compile, link, files, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    return g_strdup_printf("/* Each compile includes this, so that another plan causes a rebuild: %.16s */\n",
                           digest);
}

static GStrv compiler_words(const struct study *study, const char *variable, const char *usual)
{
    const char *command = study ? g_environ_getenv(study->build.environment, variable) : NULL;
    GStrv words = NULL;
    if (command && !g_file_test(command, G_FILE_TEST_IS_REGULAR) &&
        g_shell_parse_argv(command, NULL, &words, NULL))
        return words;
    return g_strdupv((char *[]){(char *)(command ? command : usual), NULL});
}

static void append_meson_text(GString *out, const char *option, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", '?');
    const char *quote = strchr(line, '\'') ? "'''" : "'";
    g_string_append_printf(out, "%s%s%s%s, ", quote, option, line, quote);
}

/* Meson would take a plain llvm-ar, which may be too old for the bitcode of a numbered clang. */
static void append_meson_archiver(GString *out, const struct build_plan *result)
{
    const struct study_build *build = result->study ? &result->study->build : NULL;
    const char *name = build ? build->compiler : NULL;
    if (name && result->testbed->build.lto != LTO_NONE &&
        g_regex_match_simple("^clang-\\d+$", name, G_REGEX_RAW, 0) &&
        !g_environ_getenv(build->environment, "AR"))
        g_string_append_printf(out, "ar = 'llvm-ar%s'\n", name + strlen("clang"));
}

/* Flags under [built-in options] would replace the user's CFLAGS. */
static char *meson_file(const struct build_plan *result)
{
    GString *out =
        g_string_new("# Written by inlinesim. Use: meson setup --native-file path/to/inlinesim.ini\n"
                     "# Meson before 1.3 lacks @DIRNAME@; clang then looks where this file was written.\n"
                     "[binaries]\n");
    static const char *const languages[][3] = {{"c", "CC", "clang-19"}, {"cpp", "CXX", "clang++-19"}};
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        g_auto(GStrv) words = compiler_words(result->study, languages[i][1], languages[i][2]);
        g_string_append_printf(out, "%s = [", languages[i][0]);
        for (char **word = words; *word; word++)
            append_meson_text(out, "", *word);
        append_meson_text(out, "--config-user-dir=", "@DIRNAME@");
        append_meson_text(out, "--config-system-dir=", result->folder);
        g_string_append(out, "'--config=" COMPILE_CONFIG "', '--config=" LINK_CONFIG "']\n");
    }
    append_meson_archiver(out, result);
    return g_string_free(out, FALSE);
}

static void append_make_compiler(GString *out, const char *name, GStrv words)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (char **word = words; *word; word++)
        flags_append_quoted(g_string_append_c(value, ' '), g_strdelimit(*word, "\r\n#", '?'));
    g_string_replace(value, "$", "$$", 0);
    g_string_append_printf(out, "%s =%s\n", name, value->str);
    g_strfreev(words);
}

static char *make_fragment(const struct study *study)
{
    size_t title = strcspn(make_file, "\n") + 1;
    GString *out = g_string_new_len(make_file, (gssize)title);
    append_make_compiler(out, "inlinesim_cc", compiler_words(study, "CC", "clang-19"));
    append_make_compiler(out, "inlinesim_cxx", compiler_words(study, "CXX", "clang++-19"));
    return g_string_free(g_string_append(out, make_file + title), FALSE);
}

static void add_file(GArray *files, const char *name, char *text)
{
    struct build_file file = {g_strdup(name), text, g_str_equal(name, RUSTC_WRAPPER)};
    g_array_append_val(files, file);
}

static void add_clang_files(GArray *files, const struct build_plan *plan)
{
    char *link = link_config(plan), *compile = compile_config(plan, link);
    add_file(files, COMPILE_CONFIG, compile);
    add_file(files, LINK_CONFIG, link);
    add_file(files, STAMP, stamp(plan->digest, compile, link));
    add_file(files, "inlinesim.cmake", g_strdup(cmake_file));
    add_file(files, "inlinesim.ini", meson_file(plan));
    add_file(files, "inlinesim.mk", make_fragment(plan->study));
}

static void add_cargo_files(GArray *files, const struct build_plan *plan)
{
    const struct export *export = plan->export;
    g_autoptr(GPtrArray) options = flags_for_llvm(&export->for_clang);
    if (isfinite(export->link_stack_limit))
        g_ptr_array_add(options, g_strdup_printf("-inline-max-stacksize=%.0f", export->link_stack_limit));
    bool recorded = plan->study && plan->study->build.command;
    g_auto(GStrv) own =
        recorded ? g_strdupv(plan->study->build.flags) : study_rust_flags(plan->testbed->profile);
    g_autofree char *body = rustc_wrapper_body(
        &(struct rustc_flags){own, options, plan->profile, export->replays[AT_COMPILE].name});
    char *script = g_strconcat("#!/bin/sh\n", body, "\n", NULL);
    add_file(files, CARGO_CONFIG, cargo_config(plan->folder, script));
    add_file(files, RUSTC_WRAPPER, script);
}

static void clear_file(void *element)
{
    struct build_file *file = element;
    g_free(file->name);
    g_free(file->text);
}

GArray *build_files_new(const struct build_plan *plan)
{
    GArray *files = ARRAY_OF(struct build_file);
    g_array_set_clear_func(files, clear_file);
    if (plan->export->rust)
        add_cargo_files(files, plan);
    else
        add_clang_files(files, plan);
    return files;
}

bool build_file_named(const char *name)
{
    static const char *const names[] = {COMPILE_CONFIG,    LINK_CONFIG,     STAMP,
                                        "inlinesim.cmake", "inlinesim.ini", "inlinesim.mk",
                                        CARGO_CONFIG,      RUSTC_WRAPPER,   NULL};
    return g_strv_contains(names, name);
}

bool build_files_check_folder(const char *path, struct error *err)
{
    return !strchr(path, '\n') || error_at(err, path, 0, "build systems cannot use a path with a line break");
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
        g_string_append_printf(out, "  cargo build --release --config %s/" CARGO_CONFIG " ...\n", shown);
    else
        g_string_append_printf(out,
                               "  cmake ... -DCMAKE_PROJECT_INCLUDE=%s%s/inlinesim.cmake\n"
                               "  meson setup ... --native-file %s/inlinesim.ini\n"
                               "  make -f Makefile -f %s/inlinesim.mk ...\n",
                               g_path_is_absolute(folder) ? "" : "\"$PWD\"/", shown, shown, shown);
}
