/* A basic-block-sections profile: what -fbasic-block-sections=list=FILE takes. See docs/layout.md. */
#ifndef CALLGRAPH_PROPELLER_SECTIONS_PROFILE_H
#define CALLGRAPH_PROPELLER_SECTIONS_PROFILE_H

#include "callgraph/propeller/block_map.h"

#define SECTIONS_SIZE_LIMIT ((size_t)256 << 20)
enum { SECTIONS_FUNCTION_LIMIT = 2000000, SECTIONS_WARNING_LIMIT = 100000 };

struct block_id {
    uint32_t base, clone; /* Clone 0 is the original. */
};
DEFINE_ARRAY(BlockIdArray, struct block_id);

/* A cluster or a path. */
struct sections_row {
    uint32_t line;
    struct span ids;
};
DEFINE_ARRAY(SectionsRowArray, struct sections_row);

/* The lines of one function. */
struct sections_entry {
    uint32_t line;
    const char *module; /* NULL fits any */
    GStrv names;
    BlockIdArray *ids; /* for all its rows */
    SectionsRowArray *clusters, *paths;
    uint32_t fault_line; /* of the first row that LLVM refuses, if it has the function; 0 if there is none */
    const char *fault;
};
DEFINE_ARRAY(SectionsEntryArray, struct sections_entry);

struct sections_warning {
    uint32_t line;
    const char *kind, *message; /* docs/layout.md lists the kinds. */
};
DEFINE_ARRAY(SectionsWarningArray, struct sections_warning);

struct sections_profile {
    const char *path;
    unsigned version;
    SectionsEntryArray *entries;
    Uint32Array *entry_of; /* For each function of the map, the entry that LLVM applies to it, or NONE. */
    SectionsWarningArray *warnings; /* the first SECTIONS_WARNING_LIMIT of them */
    size_t warning_count;
    GStringChunk *strings;
};

/*
 * Accepts what LLVM 19 accepts; NULL on failure. LLVM checks only the functions that it compiles: here those
 * of `map`, or all of them if it is NULL. With `repair`, a byte-order mark, stray white space and capital
 * specifiers are forgiven.
 */
struct sections_profile *sections_parse(const char *text, size_t size, const char *path,
                                        const struct block_map *map, bool repair, struct error *err);
struct sections_profile *sections_load(const char *path, const struct block_map *map, bool repair,
                                       struct error *err);
void sections_free(struct sections_profile *profile);

typedef struct sections_profile SectionsProfile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SectionsProfile, sections_free)

/* Appends the profile in version 1. Entries with a fault are left out. */
bool sections_write(GString *out, const struct sections_profile *profile, struct error *err);

void sections_warn(struct sections_profile *profile, uint32_t line, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* An entry with no names and no rows. */
struct sections_entry sections_entry_new(uint32_t line);
void sections_entry_clear(struct sections_entry *entry);
typedef struct sections_entry SectionsEntry;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SectionsEntry, sections_entry_clear)

/* Adds the ids from `first` on, if any, as a row of the entry's clusters or paths. */
void sections_end_row(struct sections_entry *entry, SectionsRowArray *rows, uint32_t line, uint32_t first);

/* Appends the row's ids as the profile spells them. */
void sections_append_row(GString *out, const struct sections_entry *entry, const struct sections_row *row);

static inline struct sections_entry *sections_entry(const struct sections_profile *profile, uint32_t index)
{
    return &profile->entries->at[index];
}

static inline const struct sections_row *sections_row(const SectionsRowArray *rows, uint32_t index)
{
    return &rows->at[index];
}

static inline struct block_id sections_id(const struct sections_entry *entry, uint32_t index)
{
    return entry->ids->at[index];
}

/* The last step of sections_parse(): decides which entries LLVM reads, and fills `entry_of`. */
bool sections_match(struct sections_profile *profile, const struct block_map *map, struct error *err);

#endif
