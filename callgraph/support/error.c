#include "callgraph/support/error.h"

void error_format(struct error *err, const char *path, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!path)
        g_strlcpy(err->message, cause, sizeof err->message);
    else if (line)
        g_snprintf(err->message, sizeof err->message, "%s:%zu: %s", path, line, cause);
    else
        g_snprintf(err->message, sizeof err->message, "%s: %s", path, cause);
}
