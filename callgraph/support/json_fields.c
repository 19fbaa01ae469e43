#include "callgraph/support/json_fields.h"

#include "callgraph/support/file.h"

#include <inttypes.h>
#include <string.h>

void fields_fail(struct fields *in, const char *format, ...)
{
    if (in->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (in->locate)
        in->locate(in);
    error_format(in->err, in->path, 0, "%s%s%s", in->where, *in->where ? ": " : "", cause);
    in->failed = true;
}

json_t *fields_parse(struct fields *in, const char *text, size_t size)
{
    size_t mark = file_mark_length(text, size);
    json_error_t failure;
    json_t *root = json_loadb(size ? text + mark : "", size - mark, JSON_REJECT_DUPLICATES, &failure);
    if (!root) {
        error_format(in->err, in->path, (size_t)MAX(failure.line, 0), "not valid JSON: %s",
                     file_is_utf16(text, size) ? "it is UTF-16; save it as UTF-8" : failure.text);
        in->failed = true;
    }
    return root;
}

bool fields_check_format(struct fields *in, const json_t *root, const char *format, int newest_version)
{
    const char *found = field_text(in, root, "format");
    if (!found || g_ascii_strcasecmp(found, format))
        fields_fail(in, "expected \"format\": \"%s\" at the top of the file", format);
    uint32_t version = field_unsigned(in, root, "version", UINT32_MAX, 0);
    if (!version)
        fields_fail(in, "expected \"version\": %d at the top of the file", newest_version);
    if (version > (uint32_t)newest_version)
        fields_fail(in, "version %u needs a newer inlinesim; this one reads up to %d", version,
                    newest_version);
    return !in->failed;
}

json_t *fields_open(struct fields *in, const char *text, size_t size, const char *format, int newest_version)
{
    json_t *root = fields_parse(in, text, size);
    if (fields_check_format(in, root, format, newest_version))
        return root;
    json_decref(root);
    return NULL;
}

bool fields_among(const char *key, const char *keys)
{
    size_t length = strlen(key);
    for (const char *at = keys; length && (at = strstr(at, key)); at += length)
        if ((at == keys || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return !strchr(key, ' ');
    return false;
}

bool fields_expect(struct fields *in, json_t *value, const char *keys)
{
    if (!json_is_object(value))
        fields_fail(in, "expected an object");
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!fields_among(json_object_iter_key(at), keys))
            fields_fail(in, "unknown field \"%s\"; the fields here are: %s", json_object_iter_key(at), keys);
    return !in->failed;
}

int64_t value_integer(struct fields *in, const json_t *value, const char *what, int64_t low, int64_t high,
                      int64_t usual)
{
    if (!value)
        return usual;
    double number = json_number_value(value);
    if (json_is_number(value) && number >= (double)low && number <= (double)high &&
        number == (double)(int64_t)number)
        return (int64_t)number;
    if (low > high)
        fields_fail(in, "\"%s\" refers to an empty list", what);
    fields_fail(in, "\"%s\" must be a whole number from %" PRId64 " to %" PRId64, what, low, high);
    return usual;
}

const char *value_text(struct fields *in, const json_t *value, const char *what)
{
    if (value && !json_is_string(value))
        fields_fail(in, "\"%s\" must be a string", what);
    return json_string_value(value);
}

unsigned value_word(struct fields *in, const json_t *value, const char *what, const char *const *words)
{
    if (!value_text(in, value, what))
        return 0;
    g_autofree char *word = g_strstrip(g_strdup(json_string_value(value)));
    for (unsigned i = 0; words[i]; i++)
        if (!g_ascii_strcasecmp(word, words[i]))
            return i;
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    fields_fail(in, "\"%s\" cannot be \"%s\"; choose from %s", what, word, choices);
    return 0;
}

uint32_t field_unsigned(struct fields *in, const json_t *object, const char *key, uint32_t high,
                        uint32_t usual)
{
    return (uint32_t)value_integer(in, json_object_get(object, key), key, 0, high, usual);
}

double field_real(struct fields *in, const json_t *object, const char *key, double usual)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_number(value))
        fields_fail(in, "\"%s\" must be a number", key);
    return json_is_number(value) ? json_number_value(value) : usual;
}

bool field_flag(struct fields *in, const json_t *object, const char *key, bool usual)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_boolean(value))
        fields_fail(in, "\"%s\" must be true or false", key);
    return value ? json_is_true(value) : usual;
}

const char *field_text(struct fields *in, const json_t *object, const char *key)
{
    return value_text(in, json_object_get(object, key), key);
}

unsigned field_word(struct fields *in, const json_t *object, const char *key, const char *const *words)
{
    return value_word(in, json_object_get(object, key), key, words);
}

json_t *field_array(struct fields *in, const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (value && !json_is_array(value))
        fields_fail(in, "\"%s\" must be a list", key);
    return json_is_array(value) ? value : NULL;
}

GStrv field_texts(struct fields *in, const json_t *object, const char *key)
{
    const json_t *list = field_array(in, object, key);
    GStrv texts = g_new0(char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list) && !in->failed; i++)
        texts[i] = g_strdup(value_text(in, json_array_get(list, i), key));
    return texts;
}
