#include "folder/own_files.h"

#include "folder/guarded.h"
#include "sim/export/levels.h"
#include "sim/export/replay.h"
#include "sim/study/origin.h"
#include "sim/study/result_setting.h"
#include "sim/study/study.h"

#include <string.h>
#include <sys/stat.h>

#define FLAGS "\\A-fprofile-sample-use="
#define SIGNED "Written by inlinesim"

/*
 * A result's origin.json lists its files, from version 2 on. Other folders need this table. A folder is of a
 * kind if it has a file with `identifies_folder`, and a file is ours if its name is here and it matches the
 * regular expression `text`.
 */
static const struct known_file {
    const char *name, *text;
    enum folder_kind kind;
    bool identifies_folder;
} known_files[] = {
    {"profile.afdo", "", FOLDER_STUDY, false},
    {"program.facts", "", FOLDER_STUDY, false},
    {"calibration.json", "", FOLDER_STUDY, false},
    {"verify.json", "", FOLDER_STUDY, false},
    {STUDY_FILE, "\\A(?=.*\"inlinesim-study\").*\"build\"\\s*:", FOLDER_STUDY, true},
    {"clang.flags", FLAGS, FOLDER_RESULT, false},
    {"link.flags", FLAGS, FOLDER_RESULT, false},
    {"replay.flags", FLAGS, FOLDER_RESULT, false},
    {"plan.prof", "", FOLDER_RESULT, false},
    {"input.prof", "", FOLDER_RESULT, false},
    {"plan.replay", "", FOLDER_RESULT, false},
    {"calls.txt", "# inlinesim calls", FOLDER_RESULT, false},
    {"tune.json", "\"kind\":\\s*\"tune\"", FOLDER_RESULT, false},
    {"inlinesim-compile.cfg", "", FOLDER_RESULT, false},
    {"inlinesim-link.cfg", "", FOLDER_RESULT, false},
    {"inlinesim-any-lto.cfg", "", FOLDER_RESULT, false},
    {"inlinesim-plan.h", "", FOLDER_RESULT, false},
    {"inlinesim-probes.ld", SIGNED, FOLDER_RESULT, false},
    {"inlinesim-no-probes.ld", SIGNED, FOLDER_RESULT, false},
    {"inlinesim-cc", SIGNED, FOLDER_RESULT, false},
    {"inlinesim-rustc", SIGNED, FOLDER_RESULT, false},
    {"inlinesim.cmake", SIGNED, FOLDER_RESULT, false},
    {"inlinesim.ini", SIGNED, FOLDER_RESULT, false},
    {"inlinesim.mk", SIGNED, FOLDER_RESULT, false},
    {"inlinesim.toml", SIGNED, FOLDER_RESULT, false},
    {"unforced.csv", "\\Akind,caller,callee,context,count,cause\\r?\\n", FOLDER_RESULT, true},
    {ORIGIN_FILE, "\"format\":\\s*\"inlinesim-origin\"", FOLDER_RESULT, true},
    {"clang.flags", "", FOLDER_SUITE, false},
    {"link.flags", "", FOLDER_SUITE, false},
    {SUITE_TUNING_FILE, "\"format\":\\s*\"" SUITE_TUNING_FORMAT "\"", FOLDER_SUITE, true},
};

const char *own_index_name(enum folder_kind kind)
{
    static const char *const names[] = {
        [FOLDER_STUDY] = STUDY_FILE, [FOLDER_RESULT] = ORIGIN_FILE, [FOLDER_SUITE] = SUITE_TUNING_FILE};
    return names[kind];
}

const char *own_logs_name(enum folder_kind kind)
{
    return kind == FOLDER_STUDY ? "logs" : "builds";
}

GPtrArray *folder_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_text_elements);
    return names;
}

static const struct known_file *known_file(const char *name, enum folder_kind kind)
{
    static const struct known_file any_text = {.text = ""};
    for (size_t i = 0; i < G_N_ELEMENTS(known_files); i++)
        if (known_files[i].kind == kind && g_str_equal(name, known_files[i].name))
            return &known_files[i];
    bool has_pattern = kind == FOLDER_RESULT ? replay_named(name) || level_file_named(name)
                                             : kind == FOLDER_STUDY && workload_profile_named(name);
    return has_pattern ? &any_text : NULL;
}

bool own_name(const char *name, enum folder_kind kind)
{
    return known_file(name, kind) != NULL;
}

/* inlinesim writes no symbolic link there, so a link is the user's, wherever it leads. */
static bool has_type(const char *folder, const char *name, mode_t type)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return !lstat(path, &status) && (status.st_mode & S_IFMT) == type;
}

static bool has_text(const char *folder, const char *name, const char *pattern)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    return has_type(folder, name, S_IFREG) &&
           (!*pattern || (g_file_get_contents(path, &text, NULL, NULL) &&
                          g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOTALL, 0)));
}

static bool is_of_kind(const char *folder, enum folder_kind kind)
{
    for (const struct known_file *file = known_files; file < known_files + G_N_ELEMENTS(known_files); file++)
        if (file->kind == kind && file->identifies_folder && has_text(folder, file->name, file->text))
            return true;
    return false;
}

/* A file that only looks like a workload's profile is the user's. */
static bool is_unlisted_workload(const char *folder, const char *name)
{
    if (!workload_profile_named(name))
        return false;
    struct error ignored;
    g_autoptr(Study) study = study_open(folder, &ignored);
    for (unsigned i = 0; study && i < study->workloads.len; i++) {
        g_autofree char *listed = workload_profile_name(&study->workloads.at[i]);
        if (g_str_equal(listed, name))
            return false;
    }
    return true;
}

GPtrArray *own_files(const char *folder, enum folder_kind kind)
{
    GPtrArray *own = g_ptr_array_new_with_free_func(g_free);
    if (!is_of_kind(folder, kind))
        return own;
    g_autofree char *origin = g_build_filename(folder, ORIGIN_FILE, NULL);
    json_auto_t *root = kind == FOLDER_RESULT && has_type(folder, ORIGIN_FILE, S_IFREG)
                            ? json_load_file(origin, 0, NULL)
                            : NULL;
    const json_t *listed = json_object_get(root, "files");
    g_autoptr(GPtrArray) names = folder_names(folder);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const struct known_file *known = known_file(name, kind);
        bool ours = listed && !g_str_equal(name, ORIGIN_FILE)
                        ? json_object_get(listed, name) && has_type(folder, name, S_IFREG)
                        : known && has_text(folder, name, known->text) && !is_unlisted_workload(folder, name);
        if (ours)
            g_ptr_array_insert(own, known && known->identifies_folder ? -1 : 0, g_strdup(name));
    }
    return own;
}

/*
 * A folder of logs is ours if it is empty or has our .gitignore. Without that, it is known by its first log
 * or build.
 */
static bool has_own_logs(const char *folder, enum folder_kind kind)
{
    if (!has_type(folder, own_logs_name(kind), S_IFDIR))
        return false;
    g_autofree char *logs = g_build_filename(folder, own_logs_name(kind), NULL);
    g_autoptr(GPtrArray) names = folder_names(logs);
    if (!names->len || has_text(logs, ".gitignore", SIGNED))
        return true;
    return kind == FOLDER_RESULT
               ? has_text(logs, "1/clang.flags", FLAGS)
               : has_text(logs, "training-build.log", "") || has_text(logs, "default-build.log", "");
}

bool own_name_taken(const char *folder, const char *name, struct error *err)
{
    return error_at(err, folder, 0,
                    "inlinesim did not write the %s here, and needs that name; move it, or give --out a new "
                    "folder",
                    name);
}

bool own_folder_check(const char *folder, enum folder_kind kind, const GPtrArray *inputs, struct error *err)
{
    static const char *const words[] = {[FOLDER_STUDY] = "study",
                                        [FOLDER_RESULT] = "result of `tune` or `export`",
                                        [FOLDER_SUITE] = "result for a suite"};
    for (enum folder_kind other = 0; other <= FOLDER_SUITE; other++)
        if (other != kind && is_of_kind(folder, other))
            return error_at(err, folder, 0, "this folder holds a %s; give --out a new one", words[other]);
    g_autoptr(GPtrArray) names = folder_names(folder), own = own_files(folder, kind);
    bool ours = own->len || has_type(folder, STAGING_FOLDER, S_IFDIR);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool is_logs = g_str_equal(name, own_logs_name(kind));
        if (g_ptr_array_find_with_equal_func(own, name, g_str_equal, NULL) ||
            (is_logs && has_own_logs(folder, kind)) || g_str_equal(name, "lost+found"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!ours && own_name(name, kind) && !guarded_check(inputs, path, err))
            return false;
        if (!ours)
            return error_at(err, folder, 0, "this folder holds other files, such as %s; give --out a new one",
                            name);
        if (is_logs || (own_name(name, kind) && !guarded_has(inputs, path)))
            return own_name_taken(folder, name, err);
    }
    return true;
}
