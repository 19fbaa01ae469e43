/* Running commands from a test. Tests start in the repository's root, each in a process of its own. */
#ifndef TESTS_SUPPORT_SHELL_H
#define TESTS_SUPPORT_SHELL_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* The texts stay valid until the test ends. */
struct output {
    int status; /* 128 and the signal, if one ended it */
    const char *out, *err;
};

/* Runs a line of bash. `inlinesim` is the build under test, and $T is the test's own empty folder. */
struct output shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, but the test fails unless the status is 0. They give standard output, as text or parsed. */
const char *shell_ok(const char *format, ...) G_GNUC_PRINTF(1, 2);
json_t *shell_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The path of a file in $T; the second writes it first. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *text);

/* Frees a text when the test ends. */
const char *keep(char *text);

/* Skips a test in the sanitized build. For one whose time goes into other programs, or that loads the library
 * into one. */
void skip_if_sanitized(void);

/* That of Debian 13 has none, so the tests that need them are skipped there. */
bool qemu_has_plugins(void);
void skip_without_qemu_plugins(void);

void skip_without_rustc(void);
void skip_without_cargo(void);

/* Builds $T/softlbr.so, which stands in for branch records, and skips the test if this qemu cannot load it.
 */
void build_branch_plugin(void);

/* A shipped dataset's profile and facts, as arguments. */
#define DATASET(name) "datasets/" name "/cs.afdo.gz --program datasets/" name "/facts.json.gz"
#define TINY "datasets/tiny/profile.prof --program datasets/tiny/facts.json"
/* Goes after a command that prints a report, and gives the JSON in it. */
#define PAGE_DATA " | sed -n 's|^<script id=\"data\"[^>]*>\\(.*\\)</script>$|\\1|p'"

/* `text` often runs a command, which must run once: a second run would print something else. */
#define expect_contains(text, part)                                                                          \
    do {                                                                                                     \
        const char *searched = (text), *wanted = (part);                                                     \
        cr_expect(strstr(searched, wanted), "no \"%s\" in:\n%.2000s", wanted, searched);                     \
    } while (0)

#endif
