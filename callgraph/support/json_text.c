#include "callgraph/support/json_text.h"

json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

static int append_piece(const char *text, size_t size, void *out)
{
    g_string_append_len(out, text, (gssize)size);
    return 0;
}

void json_print(GString *out, json_t *value, size_t flags)
{
    json_dump_callback(value, append_piece, out, flags);
    json_decref(value);
}
