#include "cli/confirm/finished.h"

#include "callgraph/support/json_fields.h"
#include "cli/guard.h"
#include "folder/build_folders.h"
#include "inliner/policies/plugin.h"
#include "notebooks-export/table.h"

#include <inttypes.h>

#define FORMAT "inlinesim-build"
enum { RECORD_VERSION = 1 };
/* Two instruction counts of the same work differ by less than this share. */
#define SAME_COUNT 0.01

static json_t *directives_json(const DirectiveArray *directives)
{
    json_t *list = directives ? json_array() : json_null();
    for (guint i = 0; directives && i < directives->len; i++) {
        const struct directive *directive = &directives->at[i];
        json_array_append_new(list, json_sprintf("%" PRIx64 " %d", directive->key, (int)directive->kind));
    }
    return list;
}

static DirectiveArray *directives_from(const json_t *list)
{
    DirectiveArray *directives = json_is_array(list) ? array_new(DirectiveArray) : NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *text = (char *)json_string_value(json_array_get(list, i));
        uint64_t key = text ? g_ascii_strtoull(text, &text, 16) : 0,
                 kind = text ? g_ascii_strtoull(text, NULL, 10) : 0;
        array_push(directives, (struct directive){key, (enum directive_kind)MIN(kind, DIRECTIVE_MINSIZE)});
    }
    return directives;
}

static json_t *costs_json(double instructions, struct time_change time)
{
    return json_pack("{so si so so so}", "instructions", json_figure(instructions), "pairs", (int)time.pairs,
                     "median", json_real(time.median), "low", json_real(time.low), "high",
                     json_real(time.high));
}

static json_t *measurement_json(const struct measurement *measured, size_t workload_count)
{
    json_t *workloads = workload_count ? json_array() : NULL,
           *object = costs_json(measured->instructions, measured->time);
    for (size_t i = 0; i < workload_count; i++)
        json_array_append_new(workloads,
                              costs_json(measured->workloads[i].instructions, measured->workloads[i].time));
    json_object_update_new(object, json_pack("{so so so sb so*}", "size", json_figure(measured->size),
                                             "file_bytes", json_figure(measured->file_bytes), "reported",
                                             json_figure(measured->reported), "afresh",
                                             measured->timed_afresh, "workloads", workloads));
    return object;
}

static double figure_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double figure_in(const json_t *record, const char *key)
{
    return figure_of(json_object_get(record, "measured"), key);
}

static struct time_change time_of(const json_t *object)
{
    return (struct time_change){(unsigned)json_integer_value(json_object_get(object, "pairs")),
                                figure_of(object, "median"), figure_of(object, "low"),
                                figure_of(object, "high")};
}

static struct measurement measurement_from(const json_t *record)
{
    const json_t *own = json_object_get(record, "measured");
    struct measurement measured = {figure_of(own, "size"),
                                   figure_of(own, "file_bytes"),
                                   figure_of(own, "instructions"),
                                   figure_of(own, "reported"),
                                   time_of(own),
                                   .timed_afresh = flag_in(own, "afresh")};
    for (size_t i = 0; i < MOST_WORKLOADS; i++) {
        const json_t *each = json_array_get(json_object_get(own, "workloads"), i);
        measured.workloads[i] = (struct workload_measurement){figure_of(each, "instructions"), time_of(each)};
    }
    return measured;
}

bool finished_write(const char *folder, const struct tuner *tuner, uint32_t index,
                    const struct build_details *details, struct error *err)
{
    const struct candidate_build *candidate = tuner_candidate(tuner, index);
    g_autofree char *spec = setting_spec(&candidate->setting),
                    *path = g_build_filename(folder, FINISHED_FILE, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    json_print(
        out,
        json_pack("{ss si sO ss ss so sb ss so so si so so sO? sO?}", "format", FORMAT, "version",
                  RECORD_VERSION, "request", details->request, "judge", judge_names[tuner->judge], "plan",
                  details->plan, "output", json_sprintf("%" PRIx64, details->output), "default",
                  index == TUNE_DEFAULT, "rival", rival_names[candidate->rival], "policy", json_text(spec),
                  "origin", json_text_or_null(candidate->origin), "moves", (int)candidate->moves, "measured",
                  candidate->state == CANDIDATE_MEASURED
                      ? measurement_json(&candidate->measured,
                                         json_array_size(json_object_get(details->request, "workloads")))
                      : json_null(),
                  "orders", directives_json(candidate->setting.directives), "symbols", details->symbols,
                  "counted", details->counted),
        JSON_COMPACT);
    return guard_write(path, out->str, out->len, err);
}

json_t *finished_read(const char *builds, unsigned number)
{
    g_autofree char *path = g_strdup_printf("%s/%u/" FINISHED_FILE, builds, number);
    struct error ignored; /* A build with an unreadable record is made again. */
    json_auto_t *record = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_load_file(path, 0, NULL) : NULL;
    return record && fields_check_format(&(struct fields){.path = path, .err = &ignored}, record, FORMAT,
                                         RECORD_VERSION)
               ? json_incref(record)
               : NULL;
}

static bool have_same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

json_t *finished_read_all(const char *builds)
{
    json_t *records = json_array();
    for (unsigned number = 1;; number++) {
        json_auto_t *record = finished_read(builds, number);
        bool follows = number == 1 ? flag_in(record, "default")
                                   : have_same(record, json_array_get(records, 0), "request");
        if (!follows)
            return records;
        /* The symbols of a large program take much memory, and only the default's are compared. */
        if (number > 1)
            json_object_del(record, "symbols");
        json_array_append(records, record);
    }
}

bool finished_agree(const json_t *earlier, const json_t *now)
{
    double before = figure_in(earlier, "instructions"), after = figure_in(now, "instructions");
    return have_same(earlier, now, "plan") && have_same(earlier, now, "symbols") &&
           have_same(earlier, now, "output") && have_same(earlier, now, "judge") &&
           figure_in(earlier, "size") == figure_in(now, "size") &&
           (isnan(before) ? isnan(after) : fabs(log(after / before)) < SAME_COUNT);
}

static const struct policy *policy_of(const struct tuner *tuner, const char *spec, struct error *err)
{
    g_autofree char *name = spec_name(spec);
    for (guint i = 0; i < tuner->space.bases->len; i++)
        if (g_str_equal(name, tuner->space.bases->at[i].policy->name))
            return tuner->space.bases->at[i].policy;
    if (!plugin_named(name))
        return spec_policy(spec, err);
    error_format(err, NULL, 0, "a build was made with the plugin %s; give that with --policy", name);
    return NULL;
}

static uint32_t add_candidate(struct tuner *tuner, struct fields *in, const json_t *record)
{
    enum rival rival = (enum rival)field_word(in, record, "rival", rival_names);
    if (field_flag(in, record, "default", false))
        return TUNE_DEFAULT;
    if (rival && tuner_rival(tuner, rival) != NONE)
        return tuner_rival(tuner, rival);
    const char *spec = text_in(record, "policy");
    const struct policy *policy = policy_of(tuner, spec ? spec : "", in->err);
    if (!policy)
        return NONE;
    struct candidate_build candidate = {.setting = setting_default(policy),
                                        .origin = g_intern_string(text_in(record, "origin")),
                                        .moves = field_unsigned(in, record, "moves", UINT32_MAX, 0)};
    if (!setting_apply_spec(&candidate.setting, spec, in->err))
        return NONE;
    candidate.setting.directives = directives_from(json_object_get(record, "orders"));
    return tuner_add(tuner, candidate, in->err);
}

bool finished_restore(struct tuner *tuner, const json_t *record, const json_t *default_record,
                      unsigned number, struct error *err)
{
    struct fields in = {.path = FINISHED_FILE, .err = err};
    tuner->judge = (enum judge)field_word(&in, default_record, "judge", judge_names);
    uint32_t index = add_candidate(tuner, &in, record);
    if (index == NONE || in.failed)
        return false;
    struct measurement measured = measurement_from(record);
    /* The default may have been measured again since, on a machine that runs at another pace. */
    if (index != TUNE_DEFAULT)
        measured.reported *=
            tuner_candidate(tuner, TUNE_DEFAULT)->measured.reported / figure_in(default_record, "reported");
    tuner_learn(tuner, index, number, measured.size > 0 ? &measured : NULL);
    tuner_learn_counts(tuner, index, json_object_get(record, "counted"));
    return true;
}
