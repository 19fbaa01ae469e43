/* The formats of `run` and `compare`, read back by other programs. */
#include "inliner/reason.h"
#include "tests/support/awkward.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* One column of a CSV file as Python reads it, sorted. Every row must be as long as the header. */
static const char *column_of(const char *command, const char *key)
{
    return shell_ok(
        "%s | /usr/bin/python3 -X utf8 -c 'import csv, sys; rows = list(csv.reader(sys.stdin, strict=True)); "
        "assert all(len(row) == len(rows[0]) for row in rows); "
        "print(*sorted({row[rows[0].index(\"%s\")] for row in rows[1:]}), sep=\"\\n\")'",
        command, key);
}

Test(result, json_and_csv_keep_odd_names)
{
    const char *path = profile_with_odd_names();
    const char *json = shell_ok("inlinesim run %s --format json | jq -r '.decisions[].callee'", path);
    const char *csv = column_of(keep(g_strdup_printf("inlinesim run %s --format csv", path)), "callee");
    expect_contains(json, "<b>&amp;\"];x[\\\n");
    expect_contains(json, "=cmd|'a',\"b\"%s%n\n");
    expect_contains(csv, "<b>&amp;\"];x[\\\n");
    expect_contains(csv, "'=cmd|'a',\"b\"%s%n\n");
}

Test(result, text_and_remarks_cannot_drive_a_terminal)
{
    const char *path = profile_with_odd_names();
    const char *texts[] = {shell_ok("inlinesim run %s", path),
                           shell_ok("inlinesim run %s --format remarks", path)};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        cr_expect(g_utf8_validate(texts[i], -1, NULL));
        expect_contains(texts[i], "a?[31m\uFFFD\\N");
    }
    cr_expect_str_eq(
        shell_ok("inlinesim run %s --format remarks | grep -c \"^remark: .* inlined into 'main' .*;$\"",
                 path),
        "3\n");
}

Test(result, a_remark_has_llvms_words)
{
    cr_expect_str_eq(shell_ok("inlinesim run " TINY " --format remarks"),
                     "remark: <unknown>:0:0: 'log' inlined into 'main' to match profiling context with "
                     "(cost=20, threshold=45) at callsite main:2:0;\n");
}

Test(result, no_format_has_a_nan_without_samples_or_with_the_most)
{
    static const char *const profiles[] = {
        "idle:0:0\n", "main:18446744073709551615:1\n 1: 18446744073709551615 f:18446744073709551615\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        const char *path = scratch_file(i ? "most.prof" : "idle.prof", profiles[i]);
        const char *all =
            shell_ok("set -e; for f in text json csv; do inlinesim run %s --format $f; inlinesim compare %s "
                     "--policy none --policy llvm --format $f; "
                     "inlinesim diff %s --policy none --format $f; done; inlinesim explain %s '*'",
                     path, path, path, path);
        cr_expect_not(g_regex_match_simple("\\b(nan|inf)\\b", all, G_REGEX_CASELESS, 0), "%s", all);
        shell_ok(
            "inlinesim run %s --format json | jq -e '[.summary | .. | scalars | type == \"number\"] | all'",
            path);
    }
}

Test(result, functions_and_callees_each_add_up_to_the_summary)
{
    /* Each row is rounded by itself. */
    cr_expect_str_eq(shell_ok("inlinesim run " DATASET(
                         "toml") " --format json | jq -cj '.summary as $s | [.functions, .callees | "
                                 "((map(.text_bytes) | add) - $s.text_bytes | fabs) <= length / 2, "
                                 "((map(.calls) | add) - $s.calls | fabs) <= length / 2 + $s.calls / 1000]'"),
                     "[true,true,true,true]");
}

Test(result, a_long_cpp_name_keeps_its_class_and_method_in_a_table)
{
    const char *path = scratch_file("a.prof", "main:900:1\n 1: "
                                              "_ZNSt6vectorINSt7__cxx1112basic_stringIcSt11char_"
                                              "traitsIcESaIcEEESaIS5_EE9push_backEOS5_:400\n  1: 400\n");
    expect_contains(shell_ok("inlinesim run %s", path), " vector::push_back  main\n");
}

Test(result, every_field_of_the_first_schema_is_still_written)
{
    const char *fields = "jq -r '[paths | map(strings) | join(\".\")] | unique[]'";
    cr_expect_str_eq(shell_ok("comm -23 <(%s tests/samples/result-1.json | sort) <(inlinesim run " TINY
                              " --format json | %s | sort)",
                              fields, fields),
                     "");
}

Test(result, the_manual_has_every_field_and_every_reason)
{
    const char *page = shell_ok("cat docs/results.md");
    g_auto(GStrv) keys = g_strsplit(shell_ok("{ inlinesim run " TINY " --format json; inlinesim compare " TINY
                                             " --policy none --policy llvm --format json; } | "
                                             "jq -sj '[.. | objects | keys[]] | unique | join(\" \")'"),
                                    " ", -1);
    cr_assert_gt(g_strv_length(keys), 40);
    for (char **key = keys; *key; key++)
        cr_expect(strstr(page, keep(g_strdup_printf("`%s`", *key))), "docs/results.md lacks the field %s",
                  *key);
    for (int reason = 0; reason < REASON_COUNT; reason++)
        cr_expect(strstr(page, keep(g_strdup_printf("| `%s` |", reason_name((enum reason)reason)))),
                  "docs/results.md lacks the reason %s", reason_name((enum reason)reason));
}
