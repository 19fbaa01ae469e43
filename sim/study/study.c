#include "sim/study/study.h"

#include "callgraph/compiler/compiler_path.h"
#include "callgraph/support/file.h"
#include "callgraph/support/json_text.h"
#include "sim/study/study_flags.h"

#include <math.h>
#include <string.h>

static const char *const probes_names[] = {
    [PROBES_LEFT] = "left", [PROBES_UNTIL_STRIP] = "until-strip", [PROBES_DISCARDED] = "discarded"};

static char *folder_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(name, STUDY_FILE) ? g_path_get_dirname(path) : g_strdup(path);
}

bool study_recognise(const char *path)
{
    g_autofree char *folder = folder_of(path), *file = g_build_filename(folder, STUDY_FILE, NULL);
    return *path && g_file_test(file, G_FILE_TEST_EXISTS);
}

static char *needed_text(struct fields *in, const json_t *object, const char *key)
{
    const char *text = field_text(in, object, key);
    if (!text || !*text)
        fields_fail(in, "\"%s\" is missing", key);
    return g_strdup(text);
}

/* Version 1 has no "probes", so it is worked out from the build's command and variables. */
static enum study_probes guess_probes(const struct study_build *build)
{
    g_autofree char *variables = g_strjoinv(" ", build->environment),
                    *all = g_strconcat(build->command, " ", variables, " ", NULL);
    if (!g_strv_contains((const char *const *)build->flags, STUDY_PROBES_FLAG) ||
        g_regex_match_simple(STUDY_PROBES_FLAG "|(-fuse-ld|--ld-path|_LD)=\\S*(gold|mold)\\b", all,
                             G_REGEX_RAW, 0))
        return PROBES_LEFT;
    g_autoptr(ClangCommand) flags = study_variable_command(build->environment, "LDFLAGS");
    g_autoptr(LinkCommand) link = clang_command_link(flags);
    if (!link->takes_a_script)
        return PROBES_LEFT;
    return link->strips ? PROBES_DISCARDED : PROBES_UNTIL_STRIP;
}

static enum study_probes read_probes(struct fields *in, const json_t *object, const struct study_build *build)
{
    const char *name = field_text(in, object, "probes");
    for (size_t i = 0; name && i < G_N_ELEMENTS(probes_names); i++)
        if (g_str_equal(name, probes_names[i]))
            return (enum study_probes)i;
    if (name)
        fields_fail(in, "\"probes\" must be left, until-strip or discarded");
    return in->failed ? PROBES_LEFT : guess_probes(build);
}

static void read_build(struct fields *in, json_t *object, struct study_build *build)
{
    g_strlcpy(in->where, "\"build\"", sizeof in->where);
    fields_expect(in, object,
                  "command folder environment binaries flags probes links_with_cc compiler compiler_version "
                  "compiler_xxh3 sources");
    build->command = needed_text(in, object, "command");
    build->folder = needed_text(in, object, "folder");
    build->environment = field_texts(in, object, "environment");
    build->binaries = field_texts(in, object, "binaries");
    build->flags = field_texts(in, object, "flags");
    build->compiler = needed_text(in, object, "compiler");
    build->compiler_version = needed_text(in, object, "compiler_version");
    build->compiler_digest = needed_text(in, object, "compiler_xxh3");
    if (!build->binaries[0])
        fields_fail(in, "\"binaries\" must name the program");
    /* A study may come from anyone, and these reach the compiler without being shown. */
    for (char **flag = build->flags; *flag; flag++)
        if (!study_flag_is_own(*flag))
            fields_fail(in,
                        "\"flags\" has %s, which inlinesim did not write; put it in the build's own flags",
                        *flag);
    build->links_with_cc = field_flag(in, object, "links_with_cc", false);
    build->probes = read_probes(in, object, build);
    build->sources = sources_read(in, field_array(in, object, "sources"));
}

/* Its texts that may hold a path, as a list of char **. */
static GPtrArray *texts_with_paths(struct study_build *build)
{
    GPtrArray *texts = g_ptr_array_new();
    g_ptr_array_add(texts, (void *)&build->command);
    g_ptr_array_add(texts, (void *)&build->compiler);
    for (char **entry = build->environment; *entry; entry++)
        g_ptr_array_add(texts, (void *)entry);
    return texts;
}

/* Whether a path is safe in a shell command without quotes, which the text around the mark may not have. */
static bool is_plain(const char *path)
{
    return g_regex_match_simple("^/[A-Za-z0-9_./+@\\x80-\\xff-]+\\z", path, G_REGEX_RAW, 0);
}

void study_mark_sources(struct study *study, const char *folder)
{
    if (!is_plain(folder))
        return;
    g_autofree char *pattern =
        g_strdup_printf("(?<![^\\s'\"=:,;(@])(-[A-Za-z]+)?\\Q%s\\E(?![^\\s'\"=:,;)/])", folder);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) texts = texts_with_paths(&study->build);
    for (guint i = 0; regex && i < texts->len; i++) {
        char **text = texts->pdata[i];
        g_autofree char *old = *text;
        *text = g_regex_replace(regex, old, -1, 0, "\\1" SOURCES_MARK, 0, NULL);
    }
}

static void place_sources(struct study *study)
{
    g_autoptr(GPtrArray) texts = texts_with_paths(&study->build);
    g_autofree char *folder = NULL;
    for (guint i = 0; i < texts->len && !study->build.unplaced; i++) {
        char **text = texts->pdata[i];
        if (!strstr(*text, SOURCES_MARK))
            continue;
        folder = folder ? folder : study_find_sources(study);
        study->build.unplaced = !folder || !is_plain(folder);
        g_auto(GStrv) parts = g_strsplit(*text, SOURCES_MARK, -1);
        g_free(*text);
        *text = g_strjoinv(study->build.unplaced ? SOURCES_MARK : folder, parts);
    }
}

struct study *study_open(const char *path, struct error *err)
{
    if (!study_recognise(path)) {
        error_format(err, path, 0,
                     "this folder has no " STUDY_FILE ", so it is no study, or `inlinesim record` has not "
                     "finished it; a folder of IR goes after --program");
        return NULL;
    }
    g_autoptr(Study) study = g_new0(struct study, 1);
    study->folder = folder_of(path);
    g_autofree char *file = study_path(study, STUDY_FILE);
    g_autoptr(GBytes) bytes = file_read(file, err);
    struct fields in = {.path = file, .err = err};
    json_auto_t *root = bytes ? fields_open(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                            "inlinesim-study", STUDY_VERSION)
                              : NULL;
    if (!root ||
        !fields_expect(&in, root,
                       "format version profile facts calibration options library_share workloads build"))
        return NULL;
    study->profile = needed_text(&in, root, "profile");
    study->facts = needed_text(&in, root, "facts");
    study->calibration = g_strdup(field_text(&in, root, "calibration"));
    study->options = field_texts(&in, root, "options");
    study->library_share = field_real(&in, root, "library_share", NAN);
    if (study->library_share < 0 || study->library_share > 1)
        fields_fail(&in, "\"library_share\" must be from 0 to 1");
    study->workloads = workloads_read(&in, field_array(&in, root, "workloads"));
    if (json_object_get(root, "build"))
        read_build(&in, json_object_get(root, "build"), &study->build);
    if (!in.failed && study->build.command)
        place_sources(study);
    return in.failed ? NULL : g_steal_pointer(&study);
}

void study_free(struct study *study)
{
    if (!study)
        return;
    struct study_build *build = &study->build;
    char *texts[] = {study->folder,      study->profile,          study->facts,
                     study->calibration, build->command,          build->folder,
                     build->compiler,    build->compiler_version, build->compiler_digest};
    GStrv lists[] = {study->options, build->environment, build->binaries, build->flags};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_clear_pointer(&build->sources, array_unref);
    g_free(study);
}

static json_t *texts_json(char *const *texts)
{
    json_t *list = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(list, json_text(*texts));
    return list;
}

static json_t *build_json(const struct study_build *build)
{
    return json_pack("{so so so so so ss sb so so ss so}", "command", json_text(build->command), "folder",
                     json_text(build->folder), "environment", texts_json(build->environment), "binaries",
                     texts_json(build->binaries), "flags", texts_json(build->flags), "probes",
                     probes_names[build->probes], "links_with_cc", build->links_with_cc, "compiler",
                     json_text(build->compiler), "compiler_version", json_text(build->compiler_version),
                     "compiler_xxh3", build->compiler_digest, "sources", sources_json(build->sources));
}

GString *study_print(const struct study *study)
{
    GString *out = g_string_new(NULL);
    json_print(out,
               json_pack("{ss si ss ss ss* so so* so* so*}", "format", "inlinesim-study", "version",
                         STUDY_VERSION, "profile", study->profile, "facts", study->facts, "calibration",
                         study->calibration, "options", texts_json(study->options), "library_share",
                         json_real(study->library_share), "workloads", workloads_json(&study->workloads),
                         "build", study->build.command ? build_json(&study->build) : NULL),
               JSON_INDENT(1) | JSON_REAL_PRECISION(4));
    return g_string_append_c(out, '\n');
}

char *study_path(const struct study *study, const char *name)
{
    return name ? g_build_filename(study->folder, name, NULL) : NULL;
}

char *study_find_sources(const struct study *study)
{
    if (!study->build.command)
        return NULL;
    g_autofree char *then = study_path(study, study->build.folder);
    const char *found = sources_locate(study->build.sources, (const char *[]){".", then, NULL});
    return found ? realpath(found, NULL) : NULL;
}

void study_warn_of_changes(const struct study *study, GPtrArray *warnings)
{
    const struct study_build *build = &study->build;
    g_autofree char *folder = study_find_sources(study);
    if (!folder) /* Away from its sources, a study is only read. */
        return;
    g_auto(SourceChanges) changes = sources_compare(build->sources, folder);
    if (changes.changed->len)
        g_ptr_array_add(
            warnings, g_strdup_printf("%s is stale: %u of its %u sources changed, such as %s, which touches "
                                      "at most %.0f%% of the samples; run `inlinesim record` again",
                                      study->folder, changes.changed->len, build->sources->len,
                                      ((const struct source_file *)changes.changed->pdata[0])->path,
                                      100 * changes.most_stale));
    g_autofree char *compiler = compiler_path(build->compiler);
    g_autofree char *digest = compiler ? file_digest(compiler) : NULL;
    if (digest && g_ascii_strcasecmp(digest, build->compiler_digest))
        g_ptr_array_add(warnings, g_strdup_printf("the compiler has changed: %s was made with %s, and %s is "
                                                  "now another file; run `inlinesim record` again",
                                                  study->folder, build->compiler_version, compiler));
}
