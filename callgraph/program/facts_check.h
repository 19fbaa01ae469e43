/* What the readers of both forms share: the place for a message, and the checks of what they have read. */
#ifndef CALLGRAPH_PROGRAM_FACTS_CHECK_H
#define CALLGRAPH_PROGRAM_FACTS_CHECK_H

#include "callgraph/program/facts_fields.h"
#include "callgraph/support/json_fields.h"

struct facts_file {
    struct fields in; /* This must be the first member, since its `locate` casts it to the whole struct. */
    struct program *program;
    uint32_t first_module, first_function; /* of this file */
    struct {
        uint32_t function; /* may be NONE */
        const char *part;  /* may be NULL */
        uint32_t index;
    } at;
};

struct facts_file facts_file_start(struct program *program, const char *path, struct error *err);

static inline void facts_at(struct facts_file *file, uint32_t function, const char *part, uint32_t index)
{
    file->at.function = function;
    file->at.part = part;
    file->at.index = index;
}

/*
 * Makes an entry a copy of a definition in an earlier module. Its callees and `refs` still point into that
 * module, and the caller has to redirect them.
 */
void facts_copy_function(struct facts_file *file, uint32_t id, uint32_t owner);

/*
 * Checks every index into a function's lists, so that nothing later has to, and marks the calls that have no
 * variant. The readers have seen to it that callees, `refs` and owners are functions of the file.
 */
void facts_settle(struct facts_file *file);

#endif
