/* The options that make clang 19 build what a setting simulates. */
#ifndef SIM_EXPORT_FLAGS_H
#define SIM_EXPORT_FLAGS_H

#include "callgraph/profile/profile.h"
#include "inliner/setting.h"
#include "sim/totals.h"

/*
 * Whether the setting needs an exported profile. It does not if it is LLVM's own policy, which flags can
 * steer.
 */
bool setting_needs_profile(const struct setting *setting);

/* Whether the setting needs a profile even without its limits. Only a run shows whether those take effect. */
bool setting_always_needs_profile(const struct setting *setting);

/* Whether the same flags give it in any program, with no file beside them. */
bool setting_is_portable(const struct setting *setting);

/* The policy `listed` with these directives, and those values of another setting that a list does not
 * replace. */
struct setting setting_as_listed(const struct setting *from, const DirectiveArray *directives);

/*
 * Returns a setting that gives the same run without any plugin, directives or file of the user's. `list` is
 * the path of its export's calls.txt.
 */
struct setting setting_for_list(const struct setting *setting, bool needs_profile, const char *list);

/*
 * Returns the setting of the policy `llvm` to give a real build. With `forced`, that setting obeys an
 * exported profile, and takes its hot and cold counts from the run's totals.
 */
struct setting setting_for_clang(const struct setting *setting, const struct totals *totals, bool forced);

/*
 * Fails if an option in `own`, which the user's commands give the whole build, would override `for_clang`. It
 * would, because clang reads configuration files first.
 */
bool flags_check_against(const struct setting *for_clang, bool forced, char *const *own, struct error *err);

/* Whether the profile is in a regular file whose contents clang accepts, once any gzip is unpacked. */
bool profile_file_suits_clang(const struct profile *profile);

/* The options as opt takes them: "-NAME=VALUE" for each that is not LLVM's default. To be freed. */
GPtrArray *flags_for_llvm(const struct setting *for_clang);

enum flags_step { FLAGS_COMPILE, FLAGS_LINK };

/*
 * Returns the options of flags_for_llvm() for clang, one to a line, quoted for a response file or a shell.
 * The profile may be NULL. To be freed.
 */
char *flags_text(const struct setting *for_clang, const char *profile_path, enum flags_step step);

/* Appends one argument, quoted for a response file or a shell. */
void flags_append_quoted(GString *out, const char *argument);

#endif
