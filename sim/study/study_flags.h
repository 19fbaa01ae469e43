/* The flags that inlinesim adds to every compile of a study. Each list is to be freed. */
#ifndef SIM_STUDY_STUDY_FLAGS_H
#define SIM_STUDY_STUDY_FLAGS_H

#include "callgraph/compiler/clang_command.h"
#include "callgraph/profile/profile.h"

#define STUDY_PROBES_FLAG "-fpseudo-probe-for-profiling"

/* The flags that a compile needs to use a profile. */
GStrv study_profile_flags(const struct profile *profile);
/* The flags that a compile needs for a profile to be made of its binary. */
GStrv study_recording_flags(bool for_x86, bool may_have_probes);
/* The flags that rustc needs to use a profile, or with NULL to make one. */
GStrv study_rust_flags(const struct profile *profile);

/* Whether one of those functions can give this flag. */
bool study_flag_is_own(const char *flag);

/* The user's flags in a variable such as CFLAGS, read as a command. */
struct clang_command *study_variable_command(char **environment, const char *name);

#endif
