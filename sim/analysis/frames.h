/* The chain of calls that leads to a site, and its spellings. */
#ifndef SIM_ANALYSIS_FRAMES_H
#define SIM_ANALYSIS_FRAMES_H

#include "inliner/plan/plan.h"

/* One level of the chain of calls that leads to a site. */
struct frame {
    const char *function, *debug_name;
    const struct place *place; /* of the call in it */
};
DEFINE_ARRAY(FrameArray, struct frame);

/* Lists the frames that lead to a site, innermost first, up to `limit` of them. */
FrameArray *site_frames(const struct plan *plan, uint32_t site, uint32_t limit);

/* Appends "parse:7.1 @ ". */
void frame_append(GString *text, const char *function, uint64_t location);

/* As a profile writes it: "main:3 @ parse:7.1 @ callee". A chain of over 100 frames loses its outer part. */
char *site_context(const struct plan *plan, uint32_t site, const char *callee);

/* As a remark writes it: "parse:7:12.1 @ main:3:5". */
char *site_chain(const struct plan *plan, uint32_t site);

#define INDIRECT_NAME "(indirect)"

/* Returns the callee's name, or INDIRECT_NAME for NONE. */
const char *callee_name(const struct plan *plan, uint32_t callee);

#endif
