/*
 * A sample profile, read-only once loaded. Every kind is one trie: the children of a context are the
 * calling contexts below it in a context-sensitive profile, and its inlinees in a nested one.
 * Names and contexts are sorted, so the order of the file leaves no trace in them or in their spans.
 */
#ifndef CALLGRAPH_PROFILE_PROFILE_H
#define CALLGRAPH_PROFILE_PROFILE_H

#include "callgraph/profile/summary.h"
#include "callgraph/support/error.h"

/* A place in a function: a line offset or probe id, then a discriminator. Sorts as LLVM's does. */
static inline uint64_t location_make(uint32_t offset, uint32_t discriminator)
{
    return (uint64_t)offset << 32 | discriminator;
}

static inline uint32_t location_offset(uint64_t location)
{
    return (uint32_t)(location >> 32);
}

static inline uint32_t location_discriminator(uint64_t location)
{
    return (uint32_t)location;
}

struct name {
    const char *text; /* The GUID in decimal, if the profile holds only hashes and the name is not known. */
    uint64_t guid;
    struct span contexts; /* in contexts_by_name */
    uint32_t outermost;   /* its context at the top of the profile, or NONE */
};

struct target {
    uint32_t name;
    uint64_t count;
};
DEFINE_ARRAY(TargetArray, struct target);

struct record {
    uint64_t location, count;
    struct span targets; /* sorted by name */
};
DEFINE_ARRAY(RecordArray, struct record);

enum context_attribute {
    CONTEXT_WAS_INLINED = 1,   /* in the profiled binary */
    CONTEXT_SHOULD_INLINE = 2, /* the pre-inliner's mark */
    CONTEXT_DUPLICATED = 4,    /* its samples are in the callee's own profile too */
};

/* The trie's root stands for no function; its children are the outermost frames. */
enum { ROOT_CONTEXT = 0 };

struct context {
    uint32_t name, parent;
    uint64_t location;    /* of the call, in the parent */
    struct span children; /* in the order of profile_child_order() */
    struct span records;  /* sorted by location */
    uint64_t total, head; /* samples as the file gives them: in all, and on entry */
    uint64_t checksum;    /* of the function's control flow, with probes; otherwise 0 */
    uint64_t entry;       /* LLVM's estimate of how often it was entered (getHeadSamplesEstimate) */
    uint32_t attributes;
    bool has_samples; /* False for a frame that appears only inside longer contexts. */
};

enum profile_format { PROFILE_TEXT, PROFILE_RAW_BINARY, PROFILE_EXTBINARY };

/* A section of an extbinary file. */
struct profile_section {
    const char *name; /* NULL if its type is unknown */
    uint64_t type, offset, size, unpacked_size;
    bool compressed;
};
DEFINE_ARRAY(ProfileSectionArray, struct profile_section);

struct profile {
    char *path;
    enum profile_format format;
    bool context_sensitive, probe_based, preinlined;
    bool partial;           /* It covers only part of what the program does. */
    bool fs_discriminators; /* Discriminators have flow-sensitive bits above their low eight. */
    bool hashed_names;
    bool unique_names; /* Whether ".__uniq." suffixes are kept when names are matched. */

    struct name *names;       /* in LLVM's name order: bytewise, or by GUID if hashed */
    struct context *contexts; /* breadth-first, so a parent comes before its children */
    struct record *records;
    struct target *targets;
    uint32_t name_count, context_count, record_count, target_count;
    uint32_t *contexts_by_name; /* indexes of contexts, grouped as each name's span says */
    uint32_t *names_by_guid;    /* indexes of names, sorted by GUID */

    GHashTable *symbols; /* The symbol list: every function of the profiled binary. NULL if there is none. */
    bool has_stored_summary;
    struct summary stored_summary; /* as a binary profile has it */
    GStringChunk *strings;

    /* About the file that it was read from. */
    ProfileSectionArray *sections;
    GPtrArray *warnings; /* of whole messages: where LLVM would refuse the file, or read it oddly */
    uint64_t vtable_counts, vtable_samples; /* LLVM 22's counts by type, which no inliner reads */
};

/* Reads any supported format, recognised by content. NULL on failure. */
struct profile *profile_load(const char *path, struct error *err);
/* Reads a profile of any supported format from memory. `path` is only for messages. */
struct profile *profile_parse(const char *path, const void *data, size_t size, struct error *err);
void profile_free(struct profile *profile);
typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Whether only the hash of a name is known. */
bool profile_name_is_hash(const struct profile *profile, uint32_t name);
/* Gives a hashed name its text back, if `symbol` is that name with or without its suffixes. */
void profile_restore_name(struct profile *profile, const char *symbol);

/* Orders two children of one context as LLVM iterates over them, which some of its results depend on. */
int profile_child_order(const struct profile *profile, uint64_t location_a, uint32_t name_a,
                        uint64_t location_b, uint32_t name_b);

/* Each gives NONE, NULL or 0 if there is no such thing. */
uint32_t profile_find_guid(const struct profile *profile, uint64_t guid);
uint32_t profile_find_name(const struct profile *profile, const char *text, size_t length);
uint32_t profile_find_child(const struct profile *profile, uint32_t parent, uint64_t location, uint32_t name);

/* A name's context at the top of the profile. NONE if it has none, or if the name is NONE. */
static inline uint32_t profile_outermost(const struct profile *profile, uint32_t name)
{
    return name == NONE ? NONE : profile->names[name].outermost;
}

const struct record *profile_find_record(const struct profile *profile, uint32_t context, uint64_t location);

/* The count of a context's record at a location; 0 if it has none. */
static inline uint64_t profile_count_at(const struct profile *profile, uint32_t context, uint64_t location)
{
    const struct record *record = profile_find_record(profile, context, location);
    return record ? record->count : 0;
}

uint64_t profile_target_count(const struct profile *profile, const struct record *record, uint32_t name);

/*
 * Records lie in the file's order, so a pass over all contexts is faster if it asks for them this many
 * contexts ahead.
 */
enum { PREFETCH_DISTANCE = 16 };

static inline void profile_prefetch_records(const struct profile *profile, uint32_t context)
{
    if (context < profile->context_count)
        __builtin_prefetch(&profile->records[profile->contexts[context].records.first]);
}

/* The first nonzero checksum among a name's contexts; 0 if there is none. */
uint64_t profile_checksum(const struct profile *profile, uint32_t name);

/* The sum of a context's own records, without those of its children. */
uint64_t profile_own_samples(const struct profile *profile, uint32_t context);

#endif
