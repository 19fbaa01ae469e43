#include "tests/fuzz/checks.h"

#include "callgraph/graph/match.h"
#include "callgraph/profile/rewrite.h"
#include "callgraph/profile/statistics.h"
#include "callgraph/profile_formats/writer.h"
#include "sim/testbed.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct profile *read_back(GString *file)
{
    struct error err;
    struct profile *profile = profile_parse("copy", file->str, file->len, &err);
    if (!profile)
        g_error("what was written cannot be read: %s", err.message);
    g_string_free(file, TRUE);
    return profile;
}

static void check_round_trips(const struct profile *profile)
{
    g_autoptr(Profile) first = read_back(profile_write_extbinary(profile, 0));
    g_autoptr(Profile) second = read_back(profile_write_extbinary(first, 0));
    g_autoptr(GString) once = profile_write_text(first);
    g_autoptr(GString) twice = profile_write_text(second);
    g_assert(g_string_equal(once, twice));
    g_assert(first->record_count == profile->record_count && first->target_count == profile->target_count);

    struct error err;
    if (first->hashed_names || !once->len || strstr(once->str, ": vtables ") ||
        !profile_fits_text(first, &err))
        return;
    /* A first name may be the mark of another format, so a comment goes before it. */
    g_autoptr(Profile) from_text = read_back(g_string_prepend(g_steal_pointer(&once), "#\n"));
    g_assert(from_text->record_count == first->record_count &&
             from_text->target_count == first->target_count);
}

void check_profile(const uint8_t *data, size_t size)
{
    struct error err;
    g_autoptr(Profile) profile = profile_parse("input", data, size, &err);
    if (!profile)
        return;
    check_round_trips(profile);
    g_auto(Statistics) statistics = statistics_of(profile, 2);
    g_assert(statistics.samples >= statistics.summaries[0].total);
    profile_free(profile->context_sensitive ? profile_nest(profile) : profile_unnest(profile));
    profile_free(profile_flatten(profile));
    profile_free(profile_merge((struct weighted_profile[]){{profile, 1}, {profile, 3}}, 2, &err));
    profile_free(profile_trim(profile, &(struct trimming){2, true, true, 1, .cold_cutoff = NONE}));
}

struct profile *small_profile(bool nested)
{
    static const char text[] =
        "[main]:120:1\n 1: 10 wrapper:10\n 2: 100 log:60 leaf:40\n 3: 10\n"
        "[main:1 @ wrapper]:10:10\n 1: 10 loop:10\n"
        "[main:1 @ wrapper:1 @ loop]:2010:10\n 1: 10 loop:5\n 2: 1000\n 3: 1000 leaf:1000\n"
        "[main:1 @ wrapper:1 @ loop:1 @ loop]:500:5\n 2: 500\n"
        "[main:1 @ wrapper:1 @ loop:3 @ leaf]:1000:1000\n 1: 1000\n"
        "[main:2 @ log]:60:60\n 1: 60\n"
        "[main:2 @ leaf]:40:40\n 1: 40\n";
    g_autoptr(Profile) profile = read_back(g_string_new(text));
    return nested ? profile_nest(profile) : g_steal_pointer(&profile);
}

const char *file_with(const uint8_t *data, size_t size)
{
    static char path[32];
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", 0);
    if (ftruncate(file, 0) || pwrite(file, data, size, 0) != (ssize_t)size)
        g_error("cannot write the input to a file");
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

void check_runs(struct profile *profile, struct program *program)
{
    static const char *const policies[] = {"priority", "hottest"};
    struct error err;
    g_autoptr(Testbed) testbed = testbed_new(profile, program, &err);
    if (!testbed)
        return;
    array_unref(graph_mismatches(testbed->graph));
    array_unref(graph_joined_names(testbed->graph));
    g_autoptr(Runner) runner = runner_new(testbed);
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        struct setting setting = setting_default(policy_find(policies[i], &err));
        setting.values[P_HOT_COUNT] = 4;
        runner_run(runner, &setting, &err);
    }
}
