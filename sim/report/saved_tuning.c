#include "sim/report/saved_tuning.h"

#include "callgraph/support/file.h"
#include "callgraph/support/json_fields.h"

enum { NEWEST_SCHEMA = 1 };

static void check_changes(struct fields *in, const json_t *build, const char *key)
{
    const json_t *changes = json_object_get(build, key);
    if (!json_is_number(json_object_get(changes, "size_change")) ||
        !json_is_number(json_object_get(changes, "cost_change")))
        fields_fail(in, "\"%s\" needs numbers in \"size_change\" and \"cost_change\"", key);
}

static void check_build(struct fields *in, const json_t *build)
{
    if (!json_is_string(json_object_get(build, "policy")))
        fields_fail(in, "expected text in \"policy\"");
    check_changes(in, build, "predicted");
    if (!json_is_null(json_object_get(build, "measured")))
        check_changes(in, build, "measured");
}

static void check(struct fields *in, const json_t *root)
{
    static const char *const goals[] = {"size", "speed", NULL};
    double schema = json_number_value(json_object_get(root, "schema"));
    if (schema < 1 || g_strcmp0(json_string_value(json_object_get(root, "kind")), "tune") != 0)
        fields_fail(in, "this is not the JSON that `inlinesim tune` writes");
    if (schema > (double)NEWEST_SCHEMA)
        fields_fail(in, "schema %g needs a newer inlinesim; this one reads up to %d", schema, NEWEST_SCHEMA);
    const json_t *builds = json_object_get(root, "builds");
    if (!json_is_array(builds) || !json_object_get(root, "goal"))
        fields_fail(in, "expected a \"goal\", and a list in \"builds\"");
    field_word(in, root, "goal", goals);
    g_strlcpy(in->where, "\"result\"", sizeof in->where);
    check_build(in, json_object_get(root, "result"));
    for (size_t i = 0; i < json_array_size(builds); i++) {
        g_snprintf(in->where, sizeof in->where, "\"builds\", item %zu", i + 1);
        check_build(in, json_array_get(builds, i));
    }
}

json_t *saved_tuning_read(const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return NULL;
    struct fields in = {.path = path, .err = err};
    json_t *root = fields_parse(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    check(&in, root);
    if (in.failed)
        g_clear_pointer(&root, json_decref);
    return root;
}

bool saved_tuning_fits(const json_t *tuning, const char *path, const json_t *inputs, struct error *err)
{
    static const char *const keys[] = {"opt_level", "lto"};
    const json_t *theirs = json_object_get(tuning, "inputs");
    double samples = json_number_value(json_object_get(theirs, "samples"));
    if (samples != json_number_value(json_object_get(inputs, "samples")))
        return error_at(err, path, 0, "it was tuned on another profile, of %.0f samples; give that one",
                        samples);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *then = json_string_value(json_object_get(json_object_get(theirs, "build"), keys[i]));
        const char *now = json_string_value(json_object_get(json_object_get(inputs, "build"), keys[i]));
        if (then && g_strcmp0(then, now) != 0)
            return error_at(err, path, 0, "it was tuned for a build whose %s is %s, and this one's is %s",
                            keys[i], then, now);
    }
    return true;
}
