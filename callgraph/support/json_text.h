/* What every writer of JSON needs, and what reads back the JSON that inlinesim wrote itself. */
#ifndef CALLGRAPH_SUPPORT_JSON_TEXT_H
#define CALLGRAPH_SUPPORT_JSON_TEXT_H

#include "callgraph/support/base.h"

#include <jansson.h>

/* A string from any bytes. */
json_t *json_text(const char *text);

/* Takes the value, and writes it with these flags of Jansson's. */
void json_print(GString *out, json_t *value, size_t flags);

/* A field of an object, unchecked: one that is missing or of another type gives NULL, 0 or false. */
static inline const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline bool flag_in(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

#endif
