#include "bench/fit/builds.h"

#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"
#include "sim/study/study.h"

#include <string.h>

enum { PROGRAM, KIND, SETTING, PROFILE, OPTIONS, REAL_BYTES, REAL_INSTRUCTIONS, REAL_CALLS, REAL_TIME };

GStrv table_lines(const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    g_autofree char *text = bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    return bytes ? g_strsplit_set(text && *text ? text : "\n", "\n", -1) : NULL;
}

/*
 * Builds of one program at one level share their facts, whatever their kind of LTO. A large program has facts
 * for only one level.
 */
static char *facts_path(const char *folder, const char *kind)
{
    g_autofree char *own = g_strdup_printf("%s/%.2s-facts.json.gz", folder, kind);
    return g_file_test(own, G_FILE_TEST_EXISTS) ? g_steal_pointer(&own)
                                                : g_strdup_printf("%s/facts.json.gz", folder);
}

struct testbed *testbed_load(const char *profile_path, const char *facts_path, struct error *err)
{
    g_autoptr(GBytes) facts = facts_path ? file_read(facts_path, err) : NULL;
    struct profile *profile = facts || !facts_path ? profile_load(profile_path, err) : NULL;
    if (!profile)
        return NULL;
    struct program *program = facts ? program_new(FACTS_FROM_FILE) : NULL;
    if (!program ||
        facts_parse(program, facts_path, g_bytes_get_data(facts, NULL), g_bytes_get_size(facts), err))
        return testbed_new(profile, program, err);
    program_free(program);
    profile_free(profile);
    return NULL;
}

static struct testbed *testbed_for(GHashTable *testbeds, const char *profile, const char *facts,
                                   struct error *err)
{
    g_autofree char *key = g_strjoin(" ", profile, facts, NULL);
    if (!g_hash_table_contains(testbeds, key))
        g_hash_table_insert(testbeds, g_strdup(key), testbed_load(profile, facts, err));
    return g_hash_table_lookup(testbeds, key);
}

/* An option is LLVM's or clang's, or else a policy, whose list of calls lies under `datasets`. */
static bool apply_option(struct setting *setting, const char *option, const char *datasets, struct error *err)
{
    bool modelled = false;
    if (*option == '-')
        return (setting_apply_llvm(setting, option, &modelled, err) && modelled) ||
               error_set(err, "cannot simulate %s", option);
    g_autoptr(GString) spec = g_string_new(option);
    for (const char *const *key = (const char *[]){"vetoes=", "file=", NULL}; *key; key++) {
        g_autofree char *placed = g_strdup_printf("%s%s/", *key, datasets);
        g_string_replace(spec, *key, placed, 1);
    }
    const struct policy *policy = spec_policy(spec->str, err);
    if (!policy)
        return false;
    *setting = setting_default_for(policy, setting);
    return setting_apply_spec(setting, spec->str, err);
}

static struct runner *simulate(struct testbed *testbed, char **fields, const char *datasets,
                               struct error *err)
{
    const char *kind = g_str_equal(fields[KIND], "single") ? "O2-none" : fields[KIND],
               *lto = strchr(kind, '-') + 1;
    g_autofree char *all =
        g_strdup_printf("-%.2s %s%s %s", kind,
                        g_str_equal(lto, "none") ? "-fno-lto" : "-flto=", g_str_equal(lto, "none") ? "" : lto,
                        fields[OPTIONS]);
    g_auto(GStrv) options = g_strsplit(g_strstrip(all), " ", -1);
    struct setting setting = setting_default(&policy_llvm);
    for (char **option = options; *option; option++)
        if (!apply_option(&setting, *option, datasets, err))
            return NULL;
    g_autoptr(Runner) runner = testbed ? runner_new(testbed) : NULL;
    /* Those for AArch64 all have -fdebug-info-for-profiling. */
    if (runner)
        runner->profiling_flags = g_str_has_suffix(datasets, "aarch64");
    bool ran = runner && (strcmp(fields[PROFILE], "none") ? runner_run(runner, &setting, err)
                                                          : runner_run_baseline(runner, &setting, err));
    return ran ? g_steal_pointer(&runner) : NULL;
}

static bool add_build(RealBuildArray *builds, GHashTable *testbeds, const char *datasets, char **fields,
                      struct error *err)
{
    g_autofree char *folder = g_build_filename(datasets, fields[PROGRAM], NULL);
    g_autofree char *facts = facts_path(folder, fields[KIND]);
    g_autofree char *functions = g_build_filename(folder, "functions.tsv.gz", NULL);
    g_autofree char *profile =
        g_strdup_printf("%s/%s.gz", folder, strcmp(fields[PROFILE], "none") ? fields[PROFILE] : "cs.afdo");
    g_autoptr(Study) study = study_open(folder, err);
    g_autoptr(Runner) runner =
        study ? simulate(testbed_for(testbeds, profile, facts, err), fields, datasets, err) : NULL;
    /* A list of calls may name functions that only the facts have. */
    bool can_guess = !strstr(fields[OPTIONS], ".txt");
    g_autoptr(Runner) guess = runner && can_guess
                                  ? simulate(testbed_for(testbeds, profile, NULL, err), fields, datasets, err)
                                  : NULL;
    if (!runner || (can_guess && !guess))
        return false;
    bool timed = g_strv_length(fields) > REAL_TIME;
    struct real_build build = {.program = g_intern_string(fields[PROGRAM]),
                               .kind = g_intern_string(fields[KIND]),
                               .setting = g_intern_string(fields[SETTING]),
                               .lto = runner->plan->rules.build.lto,
                               .for_aarch64 = program_is_for(runner->testbed->program, "aarch64"),
                               .is_repeat = g_str_equal(fields[SETTING], "again"),
                               .usual = NONE,
                               .run = {runner->terms, runner->testbed->baseline},
                               .guessed = guess ? (struct simulation){guess->terms, guess->testbed->baseline}
                                                : (struct simulation){.terms.work.instructions = 0},
                               .library_share = study->library_share,
                               .fingerprint = fingerprint_of(runner),
                               .inlined = runner->totals.inlined,
                               .real = {[BYTES] = g_ascii_strtod(fields[REAL_BYTES], NULL),
                                        [INSTRUCTIONS] = g_ascii_strtod(fields[REAL_INSTRUCTIONS], NULL),
                                        [TIME] = timed ? g_ascii_strtod(fields[REAL_TIME], NULL) : NAN}};
    g_autofree char *frames = g_build_filename(folder, "frames.tsv.gz", NULL);
    bool ok = build_read_functions(&build, functions, runner, err) &&
              build_read_frames(&build, frames, runner, err);
    array_push(builds, build);
    return ok;
}

static bool find_defaults(RealBuildArray *array, struct error *err)
{
    struct real_build *builds = array->at;
    for (guint i = 0; i < array->len; i++) {
        for (guint j = 0; j < array->len; j++)
            if (builds[j].program == builds[i].program && builds[j].kind == builds[i].kind &&
                !strcmp(builds[j].setting, "default"))
                builds[i].usual = j;
        if (builds[i].usual == NONE)
            return error_set(err, "%s has no build named default at %s", builds[i].program, builds[i].kind);
    }
    return array->len || error_set(err, "no builds were given");
}

static void clear_build(void *build)
{
    g_free(((struct real_build *)build)->fingerprint);
    g_clear_pointer(&((struct real_build *)build)->functions, array_unref);
    g_clear_pointer(&((struct real_build *)build)->frames, array_unref);
}

RealBuildArray *builds_read(const char *folder, struct error *err)
{
    g_autofree char *path = g_build_filename(folder, "builds.tsv", NULL);
    g_auto(GStrv) lines = table_lines(path, err);
    if (!lines)
        return NULL;
    g_autoptr(GHashTable) testbeds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)testbed_free);
    g_autoptr(RealBuildArray) builds = array_new_owning(RealBuildArray, clear_build);
    for (size_t i = 1; lines[i] && *lines[i]; i++) {
        g_auto(GStrv) fields = g_strsplit(lines[i], "\t", -1);
        if (g_strv_length(fields) <= REAL_INSTRUCTIONS) {
            error_format(err, path, i + 1, "expected at least %d fields", REAL_INSTRUCTIONS + 1);
            return NULL;
        }
        /* The rows are sorted, so a program's testbeds are not needed again. */
        if (!g_str_has_prefix(lines[i - 1], fields[PROGRAM]))
            g_hash_table_remove_all(testbeds);
        if (!add_build(builds, testbeds, folder, fields, err))
            return NULL;
    }
    return find_defaults(builds, err) ? g_steal_pointer(&builds) : NULL;
}
