/* What every writer of JSON needs. */
#ifndef CALLGRAPH_SUPPORT_JSON_TEXT_H
#define CALLGRAPH_SUPPORT_JSON_TEXT_H

#include "callgraph/support/base.h"

#include <jansson.h>

/* A string from any bytes. */
json_t *json_text(const char *text);

/* Takes the value, and writes it with these flags of Jansson's. */
void json_print(GString *out, json_t *value, size_t flags);

#endif
