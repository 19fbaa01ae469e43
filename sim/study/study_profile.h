/* Makes a profile fit to keep in a study, and to build with wherever the sources lie. */
#ifndef SIM_STUDY_STUDY_PROFILE_H
#define SIM_STUDY_STUDY_PROFILE_H

#include "callgraph/profile/profile.h"
#include "sim/study/workloads.h"

/*
 * clang gives each static a suffix with a hash of its source's path, which differs between checkouts and
 * build folders. This cuts it, so statics of one name share a profile. NULL if no name has one.
 */
struct profile *profile_without_unique_names(const struct profile *profile);

/*
 * The profile as extbinary. Every compile reads the file, so a huge one has its contexts cut short. `depth`
 * is then how many callers they keep, and otherwise NONE.
 */
GString *study_profile_bytes(const struct profile *profile, uint32_t *depth);

/* Adds up the profiles of the workloads, scaled so that each has its weight's share of all samples. NULL on
 * failure. */
struct profile *study_profile_blend(const GPtrArray *profiles, const struct named_workloads *workloads,
                                    struct error *err);

/* A copy that is scaled down so that LLVM can hold its counts; NULL if it can already. */
struct profile *study_profile_within_range(const struct profile *profile);

#endif
