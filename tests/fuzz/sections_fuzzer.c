/* The reader of sections profiles: alone, and against the binary that $LAYOUT_BINARY names. */
#include "tests/fuzz/layout_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct block_map *map;
    struct error err;
    const char *binary = g_getenv("LAYOUT_BINARY");
    if (!map && binary && !(map = block_map_load(binary, &err)))
        g_error("%s", err.message);
    check_sections((const char *)data, size, NULL, size % 2);
    check_sections((const char *)data, size, map, false);
    return 0;
}
