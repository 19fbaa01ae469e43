/*
 * Paths differ between the machines of a sharded sweep, and an input may be a pipe, a packed file or a
 * folder. So the profile and the facts are hashed as they were loaded, in the form in which they would be
 * written.
 */
#include "sim/sweep/identity.h"

#include "callgraph/elf/context_sizes.h"
#include "callgraph/profile_formats/writer.h"
#include "callgraph/program/facts.h"
#include "callgraph/support/file.h"

#include <string.h>

enum { HASH_LENGTH = 12 };

static void add_bytes(GChecksum *hash, const void *data, size_t size)
{
    g_checksum_update(hash, data, (gssize)size);
    g_checksum_update(hash, (const guchar *)"\n", 1);
}

/* Takes the text. */
static void add_text(GChecksum *hash, GString *text)
{
    add_bytes(hash, text->str, text->len);
    g_string_free(text, TRUE);
}

static void add_numbers(GChecksum *hash, const double *numbers, size_t count)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%.12g ", numbers[i]);
    add_text(hash, text);
}

static void add_inputs(GChecksum *hash, const struct testbed *testbed)
{
    add_text(hash, profile_write_extbinary(testbed->profile, 0));
    add_text(hash, facts_pack(testbed->program));
    const struct model *model = &testbed->model;
    const double numbers[] = {model->size_scale,
                              model->size_gain,
                              model->cost_gains[COST_INSTRUCTIONS],
                              model->cost_gains[COST_TIME],
                              model->calibrated_error,
                              model->foreign_bytes,
                              model->library_instructions};
    add_numbers(hash, numbers, G_N_ELEMENTS(numbers));
    uint64_t sizes = GUINT64_TO_LE(testbed->sizes ? context_sizes_hash(testbed->sizes) : 0);
    add_bytes(hash, &sizes, sizeof sizes);
}

static bool add_file(GChecksum *hash, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (bytes)
        add_bytes(hash, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return bytes;
}

/*
 * A list of calls is hashed itself, since a line of it may affect only points whose figures are not hashed.
 */
static void add_list(GChecksum *hash, double value)
{
    struct error ignored; /* Each run reports it. */
    if (g_file_test(param_text(value), G_FILE_TEST_IS_REGULAR))
        add_file(hash, param_text(value), &ignored);
}

static bool add_policy(GChecksum *hash, const struct setting *base, struct error *err)
{
    g_autofree char *spec = setting_spec(base);
    add_bytes(hash, spec, strlen(spec));
    add_list(hash, base->values[P_VETOES]);
    if (base->policy == &policy_listed)
        add_list(hash, base->values[setting_list_param(base)]);
    return !base->policy->plugin || add_file(hash, base->policy->name, err);
}

static void add_axis(GChecksum *hash, const struct axis *axis, size_t samples)
{
    add_bytes(hash, axis->param->name, strlen(axis->param->name));
    add_numbers(hash, &(double){(double)samples}, 1);
    const double range[] = {axis->low, axis->high, axis->logarithmic};
    if (axis->values)
        add_numbers(hash, axis->values->at, axis->values->len);
    else
        add_numbers(hash, range, G_N_ELEMENTS(range));
}

static void add_figures(GChecksum *hash, struct runner *runner, struct setting setting)
{
    struct error ignored; /* The sweep reports it, on coming to that point. */
    if (!runner_run(runner, &setting, &ignored))
        return;
    for (const struct figure *figure = figures; figure->key; figure++)
        add_numbers(hash, &(double){round_to_digits(figure_value(figure, &runner->totals), SWEEP_DIGITS)}, 1);
}

static char *identity_of(GChecksum *hash, const struct sweep *sweep, struct runner *runner, uint32_t study,
                         struct error *err)
{
    add_figures(hash, runner, setting_default(&policy_llvm));
    for (guint i = 0; i < sweep->bases->len; i++) {
        if (!add_policy(hash, &sweep->bases->at[i], err))
            return NULL;
        add_figures(hash, runner,
                    sweep_setting(sweep, (study * sweep->study_points) +
                                             (i * (sweep->study_points / sweep->bases->len))));
    }
    for (guint i = 0; i < sweep->axes->len; i++)
        add_axis(hash, sweep_axis(sweep, i), sweep->samples);
    return g_strdup_printf("v%d.%d-%.*s", SWEEP_VERSION, MODEL_RELEASE, HASH_LENGTH,
                           g_checksum_get_string(hash));
}

char *sweep_identity(const struct sweep *sweep, struct runner *runner, struct error *err)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    add_inputs(hash, runner->testbed);
    return identity_of(hash, sweep, runner, 0, err);
}

static bool add_study(GChecksum *hash, const struct inputs *inputs, struct error *err)
{
    g_autofree char *options = g_strjoinv(" ", inputs->study->options);
    add_bytes(hash, options, strlen(options));
    add_numbers(hash, &inputs->study->library_share, 1);
    return add_file(hash, inputs->profile, err) && add_file(hash, inputs->programs->pdata[0], err) &&
           (!inputs->study_calibration || add_file(hash, inputs->study_calibration, err));
}

/*
 * Every shard needs the identity before its first row. To keep that quick, the files are hashed without being
 * parsed, and only the smallest study is run.
 */
char *sweep_suite_identity(const struct sweep *sweep, const struct members *members, struct error *err)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    uint32_t lightest = 0;
    for (uint32_t study = 0; study < members->paths->len; study++) {
        if (!add_study(hash, &members->inputs[study], err))
            return NULL;
        lightest = members_weight(members, study) < members_weight(members, lightest) ? study : lightest;
    }
    g_autoptr(GPtrArray) warnings = warnings_new(); /* They come again with its points. */
    g_autoptr(Testbed) testbed = inputs_open(&members->inputs[lightest], warnings, err);
    g_autoptr(Runner) runner = testbed ? runner_new(testbed) : NULL;
    return runner ? identity_of(hash, sweep, runner, lightest, err) : NULL;
}

bool sweep_identity_parse(const char *identity, struct sweep_origin *origin)
{
    if (!g_regex_match_simple("^v([12]|[3-9]\\.\\d{1,6})-[0-9a-f]{12}$", identity, G_REGEX_RAW, 0))
        return false;
    char *end = NULL;
    origin->version = (unsigned)g_ascii_strtoull(identity + 1, &end, 10);
    origin->release = *end == '.' ? (unsigned)g_ascii_strtoull(end + 1, NULL, 10) : 0;
    return origin->version <= SWEEP_VERSION;
}

int sweep_origin_age(struct sweep_origin origin)
{
    return origin.version < SWEEP_VERSION ? -1 : COMPARE(origin.release, (unsigned)MODEL_RELEASE);
}
