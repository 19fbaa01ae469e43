/* Tables of the plain fields of a facts file. They drive the readers and the writers of both of its forms. */
#ifndef CALLGRAPH_PROGRAM_FACTS_FIELDS_H
#define CALLGRAPH_PROGRAM_FACTS_FIELDS_H

#include "callgraph/program/facts.h"

#include <string.h>

/* Far above any real function, and low enough that sums of them fit easily. */
enum { SIZE_LIMIT = 100000000, COST_LIMIT = INT32_MAX, ARGUMENT_LIMIT = 65535, SCOPE_DEPTH_LIMIT = 1000 };

/* The flags of a step, in a variant's list of calls. */
enum { STEP_INVOKE = 1, STEP_DEAD_END = 2 };

enum fact_type {
    FACT_NUMBER,  /* uint32_t or uint64_t; int32_t if it may be negative */
    FACT_FLAG,    /* bool */
    FACT_KNOWN,   /* enum known */
    FACT_WORD,    /* an enum */
    FACT_WORDS,   /* a uint32_t with a bit for each word */
    FACT_TEXT,    /* from program_text(), or NULL */
    FACT_DECIMAL, /* any uint64_t, which JSON holds in a string */
    FACT_REAL,    /* a float that is not negative */
};

/* Any member of these types, as one number. */
union fact_value {
    int64_t number; /* of a float, its bits */
    const char *text;
};

struct fact {
    const char *key;
    enum fact_type type;
    size_t offset, size; /* of its member */
    int64_t low, high;
    int64_t usual;           /* its value if it is left out */
    const struct fact *like; /* If set, that member's value stands in for `usual`. */
    const char *const *words;
    bool always;  /* JSON has it even when it is usual. */
    bool implied; /* JSON has no field for it. */
};

/* A mask has a bit for each of a table's facts. */
enum { MOST_FACTS = 64 };

struct fact_table {
    const struct fact *facts;
    uint32_t count;
    const char *other_keys; /* JSON's lists and short forms, which have code of their own */
};

/* A call in the file has the fields of both these structs. */
struct call_entry {
    struct call call;
    struct step step;
};

enum fact_record { OF_MODULE, OF_FUNCTION, OF_SCOPE, OF_CALL, OF_VARIANT, FACT_RECORDS };
extern const struct fact_table fact_tables[FACT_RECORDS];

/* NULL if the table has none. */
const struct fact *fact_named(enum fact_record kind, const char *key);

/* Gives each fact its usual value, and leaves the record's other members. */
void facts_set_usual(enum fact_record kind, void *record);

/*
 * Copies the default of each fact that has a `like` from that other member, unless its bit is set in `given`.
 */
void facts_set_alike(enum fact_record kind, void *record, uint64_t given);

/*
 * A mask of the facts that have to be written, as they differ from their defaults. `usual` is a record that
 * holds those.
 */
uint64_t facts_unusual(enum fact_record kind, const void *record, const void *usual);

/* A scope with every default, given the source file that most of its function is in. */
struct scope facts_usual_scope(const char *file);
/* A call with every default, given the source file that most of its function is in. */
struct call_entry facts_usual_call(const char *file);

static inline const char *facts_usual_file(const struct function *function)
{
    return function->call_count ? function->calls[0].place.file : NULL;
}

/* A call as it is written. Readers work out again which calls have no variant. */
static inline struct call_entry facts_call_entry(const struct function *function, uint32_t index)
{
    struct call_entry entry = {function->calls[index], function->body[index]};
    entry.step.variant = entry.step.variant == NONE ? 0 : entry.step.variant;
    return entry;
}

static inline union fact_value fact_get(const struct fact *fact, const void *record)
{
    const char *member = (const char *)record + fact->offset;
    union fact_value value = {0};
    uint32_t word = 0;
    if (fact->size == sizeof(uint8_t)) {
        value.number = *(const uint8_t *)member;
    } else if (fact->size == sizeof word) {
        memcpy(&word, member, sizeof word);
        value.number = fact->low < 0 ? (int64_t)(int32_t)word : (int64_t)word;
    } else {
        memcpy(&value, member, sizeof value);
        if (fact->type == FACT_NUMBER)
            value.number = (int64_t)MIN((uint64_t)value.number, (uint64_t)fact->high);
    }
    return value;
}

static inline void fact_set(const struct fact *fact, void *record, union fact_value value)
{
    char *member = (char *)record + fact->offset;
    if (fact->size == sizeof(uint8_t))
        *(uint8_t *)member = (uint8_t)value.number;
    else if (fact->size == sizeof(uint32_t))
        memcpy(member, &(uint32_t){(uint32_t)value.number}, sizeof(uint32_t));
    else
        memcpy(member, &value, sizeof value);
}

#endif
