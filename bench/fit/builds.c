#include "bench/fit/builds.h"

#include "callgraph/facts.h"
#include "callgraph/support/file.h"

#include <string.h>

enum { FOLDER, SETTING, PROFILE, REAL_BYTES, REAL_INSTRUCTIONS, OPTIONS, FIELDS };

static struct testbed *load(const char *folder, const char *profile_name, bool with_facts, struct error *err)
{
    g_autofree char *profile_path = g_build_filename(folder, profile_name, NULL);
    g_autofree char *facts_path = g_build_filename(folder, "probes.json", NULL);
    g_autoptr(GBytes) facts = file_read(facts_path, err);
    struct profile *profile = facts ? profile_load(profile_path, err) : NULL;
    if (!profile)
        return NULL;
    struct program *program = with_facts ? program_new(FACTS_FROM_FILE) : NULL;
    if (!program ||
        facts_parse(program, facts_path, g_bytes_get_data(facts, NULL), g_bytes_get_size(facts), err))
        return testbed_new(profile, program, err);
    program_free(program);
    profile_free(profile);
    return NULL;
}

static bool simulate(GHashTable *testbeds, char **fields, bool with_facts, struct build *build,
                     struct error *err)
{
    bool profiled = strcmp(fields[PROFILE], "none") != 0, modelled = true;
    const char *profile = profiled ? fields[PROFILE] : "cs.afdo";
    g_autofree char *key = g_strdup_printf("%s %s %d", fields[FOLDER], profile, with_facts);
    if (!g_hash_table_contains(testbeds, key))
        g_hash_table_insert(testbeds, g_strdup(key), load(fields[FOLDER], profile, with_facts, err));
    struct testbed *testbed = g_hash_table_lookup(testbeds, key);
    if (!testbed)
        return false;

    struct setting setting = setting_default(&policy_llvm);
    g_auto(GStrv) options = g_strsplit(fields[OPTIONS], " ", -1);
    for (char **option = options; *option; option++)
        if (!setting_apply_llvm(&setting, *option, &modelled, err) || !modelled)
            return error_set(err, "cannot simulate %s", *option);
    g_autoptr(Runner) runner = runner_new(testbed);
    if (!runner_run(runner, &setting, err))
        return false;
    *(with_facts ? &build->terms : &build->guessed_terms) = profiled ? runner->terms : testbed->baseline;
    if (with_facts && profiled)
        build->inlined = runner->totals.inlined;
    return true;
}

static bool find_defaults(GArray *array, struct error *err)
{
    struct build *builds = ELEMENTS(array, struct build);
    for (guint i = 0; i < array->len; i++) {
        for (guint j = 0; j < array->len; j++)
            if (builds[j].program == builds[i].program && !strcmp(builds[j].setting, "default"))
                builds[i].usual = j;
        if (builds[i].usual == NONE)
            return error_set(err, "%s has no build named default", builds[i].program);
    }
    return array->len || error_set(err, "no builds were given");
}

bool builds_read(GArray *builds, GStringChunk *strings, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read("-", err);
    if (!bytes)
        return false;
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    g_autoptr(GHashTable) testbeds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)testbed_free);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", FIELDS);
        if (g_strv_length(fields) != FIELDS)
            return error_at(err, "-", (size_t)(line - lines) + 1, "expected %d fields", FIELDS);
        g_autofree char *name = g_path_get_basename(fields[FOLDER]);
        struct build build = {g_string_chunk_insert_const(strings, name),
                              g_string_chunk_insert_const(strings, fields[SETTING]), NONE,
                              .real = {g_ascii_strtod(fields[REAL_BYTES], NULL),
                                       g_ascii_strtod(fields[REAL_INSTRUCTIONS], NULL)}};
        if (!simulate(testbeds, fields, true, &build, err) || !simulate(testbeds, fields, false, &build, err))
            return false;
        g_array_append_val(builds, build);
    }
    return find_defaults(builds, err);
}
