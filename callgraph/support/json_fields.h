/*
 * Typed, range-checked access to the fields of a JSON file that a person may have written.
 * The first fault is kept and later reads give their defaults, so a reader checks once, at its end.
 */
#ifndef CALLGRAPH_SUPPORT_JSON_FIELDS_H
#define CALLGRAPH_SUPPORT_JSON_FIELDS_H

#include "callgraph/support/error.h"

#include <jansson.h>

struct fields {
    const char *path;
    struct error *err;
    char where[512];                   /* What is being read, for messages: `function "main", call 2`. */
    void (*locate)(struct fields *in); /* If set, it fills `where` once there is a fault. */
    bool failed;
};

/* Parses a whole file. NULL on failure. */
json_t *fields_parse(struct fields *in, const char *text, size_t size);
/* Parses a whole file and checks its "format" and "version". NULL on failure. */
json_t *fields_open(struct fields *in, const char *text, size_t size, const char *format, int newest_version);

/* Checks the "format" and "version" of a file that is already parsed. */
bool fields_check_format(struct fields *in, const json_t *root, const char *format, int newest_version);

void fields_fail(struct fields *in, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails unless `value` is an object whose keys are all among the space-separated `keys`. */
bool fields_expect(struct fields *in, json_t *value, const char *keys);

/* Whether a key is one of the space-separated `keys`. */
bool fields_among(const char *key, const char *keys);

/* These check a value, which `what` names. NULL gives `usual`, or 0. */
int64_t value_integer(struct fields *in, const json_t *value, const char *what, int64_t low, int64_t high,
                      int64_t usual);
const char *value_text(struct fields *in, const json_t *value, const char *what);
unsigned value_word(struct fields *in, const json_t *value, const char *what, const char *const *words);

/* These read a field of an object. A missing one gives `usual`, NULL or 0. */
uint32_t field_unsigned(struct fields *in, const json_t *object, const char *key, uint32_t high,
                        uint32_t usual);
double field_real(struct fields *in, const json_t *object, const char *key, double usual);
bool field_flag(struct fields *in, const json_t *object, const char *key, bool usual);
const char *field_text(struct fields *in, const json_t *object, const char *key);
unsigned field_word(struct fields *in, const json_t *object, const char *key, const char *const *words);
json_t *field_array(struct fields *in, const json_t *object, const char *key);
/* A list of texts, which is empty if it is missing. To be freed. */
GStrv field_texts(struct fields *in, const json_t *object, const char *key);

#endif
