#include "notebooks-export/short_name.h"

#include "notebooks-export/table.h"
#include "sim/explain/name_pattern.h"

char *short_name(const char *name, bool raw)
{
    g_autofree char *plain = raw ? NULL : name_plain(name);
    return readable_name(plain ? name_tail(plain) : name, true);
}
