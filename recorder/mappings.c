#include "recorder/mappings.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mapping {
    uintptr_t start, end;
    uint64_t address; /* of its start, in the tally; 0 if it is no binary's */
};

enum { CACHED_MAPPINGS = 64 };
static struct mapping cache[CACHED_MAPPINGS];
static unsigned added;
static atomic_bool outdated;

void mappings_forget(void)
{
    outdated = true;
}

/* A line is "START-END MODE OFFSET DEVICE INODE PATH". */
static bool parse_line(const struct tally *tally, char *line, uintptr_t place, struct mapping *mapping)
{
    mapping->start = strtoull(line, &line, 16);
    mapping->end = strtoull(line + 1, &line, 16);
    if (place < mapping->start || place >= mapping->end)
        return false;
    uint64_t offset = strtoull(line + strlen(" r-xp "), &line, 16);
    line[strcspn(line, "\n")] = '\0';
    line += strcspn(line, "/");
    mapping->address = 0;
    for (uint32_t i = 0; i < tally->binary_count; i++)
        if (!strcmp(line, tally->binaries[i]))
            mapping->address = tally_address(i, offset);
    return true;
}

static struct mapping find_mapping(const struct tally *tally, uintptr_t place)
{
    if (atomic_exchange(&outdated, false))
        memset(cache, 0, sizeof cache);
    for (size_t i = 0; i < CACHED_MAPPINGS; i++)
        if (place >= cache[i].start && place < cache[i].end)
            return cache[i];
    FILE *maps = fopen("/proc/self/maps", "re");
    struct mapping mapping = {0};
    bool found = false;
    for (char line[2 * PATH_MAX]; maps && !found && fgets(line, sizeof line, maps);)
        found = parse_line(tally, line, place, &mapping);
    if (maps)
        fclose(maps);
    return found ? (cache[added++ % CACHED_MAPPINGS] = mapping) : (struct mapping){0};
}

uint64_t mappings_address(const struct tally *tally, const void *code)
{
    struct mapping mapping = find_mapping(tally, (uintptr_t)code);
    return mapping.address ? mapping.address + ((uintptr_t)code - mapping.start) : TALLY_OUTSIDE;
}

static int against_function(const void *key, const void *element)
{
    const struct tally_function *function = element;
    uint64_t address = *(const uint64_t *)key;
    return address < function->start ? -1 : address >= function->end;
}

struct tally_function *function_at(struct tally *tally, uint64_t address)
{
    return bsearch(&address, tally_functions(tally), tally->function_count, sizeof(struct tally_function),
                   against_function);
}
