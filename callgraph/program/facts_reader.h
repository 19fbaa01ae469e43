/* What the parts of the JSON reader share. */
#ifndef CALLGRAPH_PROGRAM_FACTS_READER_H
#define CALLGRAPH_PROGRAM_FACTS_READER_H

#include "callgraph/program/facts_check.h"
#include "callgraph/program/json_stream.h"

/* A cost, growth or verdict written on a call is short for a variant of its own. */
struct call_price {
    uint32_t function, call;
    json_t *object;
};
DEFINE_ARRAY(CallPriceArray, struct call_price);

/* A function that is named with its module, which may come later in the file. */
struct reference {
    uint32_t from;     /* the function whose entry names it */
    struct step *step; /* the call that goes to it; NULL if it is the owner of `from` */
    const char *name;
    uint32_t module;
};
DEFINE_ARRAY(ReferenceArray, struct reference);

struct reader {
    struct facts_file file;
    struct json_stream stream;
    /* For each module of the file: a name from program_text() to its function, plus one. */
    GPtrArray *indexes;
    ReferenceArray *references;
    Uint32Array *without_outdated; /* the modules that do not say whether they are outdated */
    /* Calls may point forwards, so until their module ends, callees and `refs` are indexes of these. */
    GPtrArray *names;
    CallPriceArray *prices; /* in this module */
};

static inline uint32_t length(const json_t *array)
{
    return (uint32_t)json_array_size(array);
}

/* An optional index into a list of `count` things. */
static inline uint32_t read_index(struct reader *r, const json_t *value, const char *what, uint32_t count)
{
    return (uint32_t)value_integer(&r->file.in, value, what, 0, (int64_t)count - 1, 0);
}

/* Its index in `names`; NONE for NULL. */
static inline uint32_t note_name(struct reader *r, const char *name)
{
    if (!name)
        return NONE;
    g_ptr_array_add(r->names, (char *)program_text(r->file.program, name));
    return r->names->len - 1;
}

static inline void refer(struct reader *r, struct reference reference, const json_t *module)
{
    reference.module = read_index(r, module, "module", NONE);
    reference.name = program_text(r->file.program, reference.name);
    array_push(r->references, reference);
}

/* NONE, and a failure, unless the module lists it. */
static inline uint32_t function_in(struct reader *r, uint32_t module, const char *name)
{
    uint32_t id = module < r->indexes->len
                      ? GPOINTER_TO_UINT(g_hash_table_lookup(r->indexes->pdata[module], name)) - 1
                      : NONE;
    if (id == NONE)
        fields_fail(&r->file.in, "module %u has no \"%s\"", module, name);
    return id;
}

/* Reads the object's plain fields into a record that has its defaults, and fails on any unknown field. */
void facts_read_fields(struct reader *r, enum fact_record kind, json_t *object, void *record);

void facts_read_function(struct reader *r, uint32_t id, json_t *object);
struct feed_list facts_read_feeds(struct reader *r, const json_t *object);
void facts_read_variants(struct reader *r, uint32_t id, const json_t *list);
void facts_add_call_price(struct reader *r, const struct call_price *price);

#endif
