#include "sim/analysis/saved_result.h"

#include "callgraph/support/file.h"
#include "callgraph/support/json_fields.h"

#include <string.h>

bool saved_result_recognised(const char *path, GBytes *bytes)
{
    if (g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".json.gz"))
        return true;
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    size_t at = file_mark_length(text, size);
    while (at < size && g_ascii_isspace(text[at]))
        at++;
    /* A function's name may begin with a brace too, but then no space or quote follows. */
    return (file_is_utf16(text, size) && size >= 4 && memchr(text + 2, '{', 2)) ||
           (at < size && text[at] == '{' && (at + 1 == size || strchr("\"} \t\r\n", text[at + 1])));
}

/* `shape` has pairs of a type and a key: "s" for text, "n" for a number, "b" for true or false. */
static void expect_shape(struct fields *in, const json_t *object, const char *const *shape)
{
    for (; *shape; shape++) {
        const json_t *value = json_object_get(object, *shape + 2);
        if (**shape == 's' && !json_is_string(value))
            fields_fail(in, "expected text in \"%s\"", *shape + 2);
        if (**shape == 'n' && !(json_is_number(value) && ABS(json_number_value(value)) < 1e30))
            fields_fail(in, "expected a number in \"%s\"", *shape + 2);
        if (**shape == 'b' && !json_is_boolean(value))
            fields_fail(in, "expected true or false in \"%s\"", *shape + 2);
    }
}

static void expect_list(struct fields *in, const json_t *root, const char *key, const char *const *shape)
{
    const json_t *list = json_object_get(root, key);
    *in->where = '\0';
    if (!json_is_array(list))
        fields_fail(in, "expected a list in \"%s\"", key);
    for (size_t i = 0; i < json_array_size(list) && !in->failed; i++) {
        g_snprintf(in->where, sizeof in->where, "\"%s\", item %zu", key, i + 1);
        expect_shape(in, json_array_get(list, i), shape);
    }
}

static void check(struct fields *in, const json_t *root, int newest_schema)
{
    static const char *const top[] = {"s policy", NULL}, *const inputs[] = {"s profile", "s facts",
                                                                            "n samples", NULL};
    static const char *const summary[] = {"n inlined", "n cleanup_inlined", "n text_bytes",
                                          "n calls",   "n speedup",         NULL};
    static const char *const share[] = {"s name", "n text_bytes", "n calls", NULL};
    static const char *const decision[] = {"s caller", "s callee", "s context", "b inlined",
                                           "s reason", "n count",  NULL};
    double schema = json_number_value(json_object_get(root, "schema"));
    if (schema < 1 || g_strcmp0(json_string_value(json_object_get(root, "kind")), "run") != 0)
        fields_fail(in, "this JSON is not a saved result, which `inlinesim run --format json` writes with a "
                        "number in \"schema\" and the \"kind\" \"run\"");
    if (schema > newest_schema)
        fields_fail(in, "schema %g needs a newer inlinesim; this one reads up to %d", schema, newest_schema);
    expect_shape(in, root, top);
    g_strlcpy(in->where, "\"inputs\"", sizeof in->where);
    expect_shape(in, json_object_get(root, "inputs"), inputs);
    g_strlcpy(in->where, "\"summary\"", sizeof in->where);
    expect_shape(in, json_object_get(root, "summary"), summary);
    expect_list(in, root, "functions", share);
    expect_list(in, root, "callees", share);
    expect_list(in, root, saved_result_list(BY_POLICY), decision);
    expect_list(in, root, saved_result_list(BY_CGSCC), decision);
}

json_t *saved_result_parse(const char *path, GBytes *bytes, int newest_schema, struct error *err)
{
    struct fields in = {.path = path, .err = err};
    json_t *root = fields_parse(&in, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    check(&in, root, newest_schema);
    if (in.failed)
        g_clear_pointer(&root, json_decref);
    return root;
}
