/*
 * Interns the names, texts and frames of a page. C++ names are long and contexts repeat each other, so each
 * is stored once, and the functions here give its index.
 */
#ifndef NOTEBOOKS_EXPORT_REPORT_PAGE_NAMES_H
#define NOTEBOOKS_EXPORT_REPORT_PAGE_NAMES_H

#include "sim/analysis/frames.h"

#include <jansson.h>

struct page_names {
    const struct graph *graph;
    bool raw;
    json_t *names, *texts, *frames;
    GHashTable *name_indexes, *text_indexes, *frame_indexes; /* Each holds an index plus one. */
};

/* Adds the arrays `names`, `texts` and `frames` to the data, for the other functions to fill. */
struct page_names page_names_start(json_t *data, const struct graph *graph, bool raw);
void page_names_clear(struct page_names *names);
typedef struct page_names PageNames;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PageNames, page_names_clear)

/* A function's name. An alias gets the name of its body, and NONE gets that of an indirect call. */
int page_function(struct page_names *names, uint32_t function);
/* A name of the profile, as the program has it. */
int page_profile_name(struct page_names *names, uint32_t name);
/* A path or a sentence; -1 for NULL. */
int page_text(struct page_names *names, const char *text);
/* The innermost frame of the chain that leads to a site. */
int page_frame(struct page_names *names, const struct plan *plan, uint32_t site);

#endif
