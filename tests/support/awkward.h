/* Profiles that every output must survive. Each writes a file in $T, and gives its path. */
#ifndef TESTS_SUPPORT_AWKWARD_H
#define TESTS_SUPPORT_AWKWARD_H

/* Names with spaces, quotes, markup, formulas, control characters and bad UTF-8. `main` inlines some. */
const char *profile_with_odd_names(void);

/* One context: f0 calls f1, and so on to f`frames - 1`. Only the first and the last have samples. */
const char *profile_with_deep_context(unsigned frames);

/* One call in main, whose target t`i` has i + 1 calls. */
const char *profile_with_many_targets(unsigned targets);

#endif
