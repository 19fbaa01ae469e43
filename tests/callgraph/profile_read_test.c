/* The readers, the trie, the summary and names, on cases worked out on paper. */
#include "callgraph/profile/summary_builder.h"
#include "callgraph/profile_formats/writer.h"
#include "callgraph/support/demangle.h"
#include "callgraph/support/names.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define SAMPLES "tests/samples/profiles/"

static const char *as_text(struct profile *profile)
{
    const char *text = keep(g_string_free(profile_write_text(profile), FALSE));
    profile_free(profile);
    return text;
}

static void expect_reads_as(const char *text, const char *clean)
{
    cr_expect_str_eq(as_text(profile_of(text)), clean);
}

static void expect_refused(const void *data, size_t size, const char *message)
{
    struct error err = {""};
    g_autoptr(Profile) profile = profile_parse("p", data, size, &err);
    cr_expect(!profile);
    expect_contains(err.message, message);
}

static uint32_t name_of(const struct profile *profile, const char *text)
{
    return profile_find_name(profile, text, strlen(text));
}

Test(profile_read, repeats_add_up_but_the_last_target_of_a_line_wins)
{
    expect_reads_as("f:10:1\n 2: 5 g:1 h:2 g:3\n 1: 4\n 2: 1 g:10\n 3: g:2\n  1: 2\ng:1:0\nf:5:2\n 1: 1\n 3: "
                    "g:1\n  1: 1\n",
                    "f:15:3\n 1: 5\n 2: 6 g:13 h:2\n 3: g:3\n  1: 3\ng:1:0\n");
}

Test(profile_read, a_file_saved_on_windows_reads_as_a_clean_one)
{
    const char *saved = "\xef\xbb\xbf# saved\r\n\r\nmain:100:1\r\n 1: 60 \r\n 2: 40 work:40 \r\n";
    expect_reads_as(saved, "main:100:1\n 1: 60\n 2: 40 work:40\n");
    g_autoptr(Profile) profile = profile_of(saved);
    cr_assert_eq(profile->warnings->len, 1);
    expect_contains((char *)profile->warnings->pdata[0], "LLVM does not accept");
}

Test(profile_read, a_missing_space_costs_a_digit_as_in_llvm_and_is_reported)
{
    g_autoptr(Profile) profile = profile_of("f:1:1\n 1:55\n");
    cr_expect_eq(profile->records[0].count, 5);
    cr_assert_eq(profile->warnings->len, 1);
    expect_contains((char *)profile->warnings->pdata[0], ":2: no space follows the colon");
}

Test(profile_read, names_may_hold_spaces_and_colons)
{
    g_autoptr(Profile) profile =
        profile_of("-[Shape draw:at:]:100:10\n 2: 40 -[Pen move:]:30 +[Ink mix:with:]:10\n");
    cr_expect_neq(name_of(profile, "-[Shape draw:at:]"), NONE);
    cr_expect_eq(profile_target_count(profile, profile->records, name_of(profile, "-[Pen move:]")), 30);
    cr_expect_eq(profile_target_count(profile, profile->records, name_of(profile, "+[Ink mix:with:]")), 10);
}

Test(profile_read, vtables_are_not_inlinees)
{
    for (const char *const *file = (const char *[]){SAMPLES "vtables.prof", SAMPLES "vtables-22.afdo", NULL};
         *file; file++)
        cr_expect_str_eq(shell_ok("inlinesim show %s --format json | jq -c '[.total_count, .contexts, "
                                  ".vtable_counts, .vtable_samples]'",
                                  *file),
                         "[2160,3,3,1100]\n");
}

Test(profile_read, bad_text_gets_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"main:100:1\n 1: 50\n !CFGChecksum: x\n", "p:3: expected a number after !CFGChecksum"},
        {"main:100:1\n 1: 50\n 2: 50 work:", "p:3: expected TARGET:COUNT"},
        {"main:1:1\n 1: 18446744073709551615\n 1: 1\n", "p:3: the count overflows"},
        {"main:1:1\n 1: 1 f:1\n 1: 1 f:18446744073709551615\n 2: 1\n", "p:3: the count overflows"},
        {"main:18446744073709551615:1\nmain:1:1\n", "p:2: the count overflows"},
        {"main:1:1\n 1: 18446744073709551616\n", "p:2: expected a sample count"},
        {"main:1:1\n 1.-3: 10\n", "p:2: expected OFFSET"},
        {"main:1:1\n 1: -10\n", "p:2: expected a count"},
        {"main:1:1\n\t1: 10\n", "p:2: indent with spaces"},
        {"main:1:BAD\n", "p:1: expected NAME:TOTAL:HEAD"},
        {"[main]:1:1\nf:1:1\n", "p:2: [context] headers and plain ones"},
        {"# nothing\n", "holds no function"},
        {"f:1:1\r 1: 1\rg:1:1\r", "end in CR alone"},
        {"", "the file is empty"},
        {"PERFILE2h", "llvm-profgen --perfdata"},
        {"\377lprofi\x81", "instrumentation profile"},
        {"main\n# Func Hash:\n10\n", "instrumentation profile"},
        {"\177ELF", "give it with --program"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    expect_refused("f:1:1\n 1: 1 a\0b:1\n", 18, "p:2: found a zero byte");
}

Test(profile_read, the_trie_has_frames_without_samples)
{
    g_autoptr(Profile) profile =
        profile_of("[main]:10:1\n 1: 10\n[main:1 @ wrapper:-1.2 @ hot]:900:90\n 1: 900\n");
    uint32_t top = profile_find_child(profile, ROOT_CONTEXT, 0, name_of(profile, "main"));
    uint32_t wrapper = profile_find_child(profile, top, location_make(1, 0), name_of(profile, "wrapper"));
    uint32_t hot =
        profile_find_child(profile, wrapper, location_make(UINT32_MAX, 2), name_of(profile, "hot"));
    cr_assert_neq(hot, NONE);
    cr_expect(!profile->contexts[wrapper].has_samples);
    cr_expect_eq(profile->contexts[hot].entry, 90);
    cr_expect_eq(profile->contexts[hot].parent, wrapper);
}

Test(profile_read, the_entry_estimate_prefers_an_inlinee_at_the_lowest_location)
{
    g_autoptr(Profile) profile = profile_of("f:99:50\n 1: 7\n 1: a:9\n  2: 3\n  4: 6\n 1: b:9\n  1: 0\n");
    cr_expect_eq(profile->contexts[1].entry, 3 + 1);
}

Test(profile_read, the_order_of_the_file_changes_nothing)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GString) forward = g_string_new(NULL);
    g_autoptr(GString) backward = g_string_new(NULL);
    for (int i = 0; i < 3000; i++) {
        int callee = g_rand_int_range(random, 0, 200), line = g_rand_int_range(random, 0, 30);
        g_autofree char *entry = g_strdup_printf("[f%d:%d @ a_long_common_prefix%d]:5:1\n %d: 5 t%d:5\n",
                                                 i % 3, line, callee, i % 4, i % 5);
        g_string_append(forward, entry);
        g_string_prepend(backward, entry);
    }
    expect_reads_as(backward->str, as_text(profile_of(forward->str)));
    g_autoptr(Profile) profile = profile_of(forward->str);
    cr_expect_eq(summary_compute(profile, false).total, 15000);
    for (uint32_t i = 1; i < profile->name_count; i++)
        cr_assert_lt(strcmp(profile->names[i - 1].text, profile->names[i].text), 0);
}

#define TWO_CALLERS "[a:1 @ f]:60:1\n 1: 60\n[b:1 @ f]:30:2\n 1: 30\n[a]:10:1\n 1: 9\n 2: 1\n 3: 0\n"

Test(profile_read, the_summary_merges_contexts_on_request)
{
    g_autoptr(Profile) profile = profile_of(TWO_CALLERS);
    struct summary apart = summary_compute(profile, false), merged = summary_compute(profile, true);
    cr_expect(apart.total == 100 && apart.counts == 5 && apart.functions == 3 &&
              apart.max_function_count == 2);
    cr_expect(merged.total == 100 && merged.counts == 4 && merged.functions == 2 &&
              merged.max_function_count == 3);
    cr_expect_eq(summary_at(&apart, 600000).min_count, 60);
    cr_expect_eq(summary_at(&apart, 600001).min_count, 30);
    cr_expect_eq(summary_at(&merged, 900000).min_count, 90);
    cr_expect_eq(summary_at(&merged, CUTOFF_HOT).min_count, 9);
}

Test(profile_read, a_stored_summary_stands_unless_it_is_recomputed)
{
    scratch_file("p", TWO_CALLERS);
    cr_expect_str_eq(
        shell_ok("cd $T; inlinesim convert p --to extbinary -o b; hot() { inlinesim run --format json "
                 "--set hot-percentile=90 \"$@\" | jq -j '.summary.hot_count, \" \"'; }; hot p; "
                 "hot p --set contextless=0; hot b --set contextless=0; hot b --set contextless=0 --set "
                 "summary=recompute"),
        "90 30 90 30 ");
}

Test(profile_read, names_are_cut_as_llvm_cuts_them)
{
    cr_expect_eq(name_guid("main", 4), 15822663052811949562U);
    cr_expect_eq(name_canonical_length("f.__uniq.1.part.2.llvm.3", ELIDE_SELECTED, false), 1);
    cr_expect_eq(name_canonical_length("f.__uniq.1.part.2.llvm.3", ELIDE_SELECTED, true), 10);
    cr_expect_eq(name_canonical_length("f.llvm.3.cold", ELIDE_SELECTED, false), 13);
    cr_expect_eq(name_canonical_length("f.cold.1", ELIDE_ALL, true), 1);
    cr_expect_eq(name_canonical_length("f.llvm.3", ELIDE_NONE, false), 8);
    cr_expect_str_eq(keep(name_demangle("_ZL3fooi.__uniq.12")), "foo(int)");
    cr_expect_str_eq(keep(name_demangle("_ZN4core3ptr4drop17h0123456789abcdefE")), "core::ptr::drop");
    cr_expect_str_eq(keep(name_demangle("_RNvC5crate4work")), "crate::work");
}

Test(profile_read, files_of_other_llvm_versions)
{
    shell_ok("cd " SAMPLES "; same() { diff <(inlinesim convert $1) <(inlinesim convert $2); }; "
             "same contexts.prof contexts-13.afdo && same contexts.prof contexts-14.afdo && same nested.prof "
             "nested-split-22.afdo");
    cr_expect_str_eq(shell_ok("inlinesim convert " SAMPLES "nested-md5-13.afdo | sed -n 1p"),
                     "15822663052811949562:16051:1\n");
}

Test(profile_read, a_binary_file_cut_anywhere_is_refused)
{
    shell_ok("cp " SAMPLES
             "contexts-14.afdo $T/0; inlinesim convert $T/0 --to extbinary --compress --md5 -o $T/1; "
             "llvm-profdata-19 merge --sample --binary " SAMPLES "nested.prof -o $T/2");
    for (char name[] = "0"; *name <= '2'; ++*name) {
        g_autofree char *data = NULL;
        size_t size = 0;
        cr_assert(g_file_get_contents(scratch_path(name), &data, &size, NULL));
        for (size_t cut = 9; cut < size; cut++)
            expect_refused(data, cut, "p: byte ");
    }
}

static void expect_lie_refused(unsigned options, size_t at, const char *bytes, const char *message)
{
    g_autoptr(Profile) profile = profile_of("f:10:1\n 1: 5 g:5\n");
    g_autoptr(GString) file = profile_write_extbinary(profile, options);
    g_string_overwrite(file, at < file->len ? at : file->len - 1, bytes);
    expect_refused(file->str, file->len, message);
}

Test(profile_read, lying_sizes_are_refused)
{
    enum { SECTION_COUNT = 10, FIRST_SIZE = 42, FIRST_SECTION = 242 };
    expect_lie_refused(0, SECTION_COUNT + 5, "\1", "the section table is longer than the file");
    expect_lie_refused(0, FIRST_SIZE + 7, "\x7f", "a section lies past the end");
    expect_lie_refused(0, FIRST_SECTION + 5, "\xff\xff\xff\x7f", "a list is longer than the data can hold");
    expect_lie_refused(0, SIZE_MAX, "\1", "no function starts");
    expect_lie_refused(EXTBINARY_COMPRESS, FIRST_SECTION, "\xff\xff\xff\xff\x7f\1",
                       "the unpacked size is more");
}

Test(profile_read, gzip_and_standard_input_across_pieces)
{
    cr_expect_str_eq(shell_ok("(echo f:1:1; seq -f ' %%.0f: 2' 60000) | gzip > $T/p; inlinesim show - "
                              "--format json < $T/p | jq .total_count"),
                     "120000\n");
    struct output cut = shell("head -c 100000 $T/p | inlinesim show -");
    cr_expect(cut.status == 1 && !*cut.out);
    expect_contains(cut.err, "cut short");
}

Test(profile_read, very_deep_contexts_and_very_many_targets)
{
    shell_ok("cd $T; echo \"[$(seq -f 'f%%.0f:1 @' -s ' ' 29999) leaf]:9:1\n 1: 9 $(seq -f 't%%.0f:1' -s ' ' "
             "50000)\" > p; "
             "inlinesim convert p --to extbinary -o b && inlinesim run b > /dev/null");
    cr_expect_str_eq(
        shell_ok(
            "inlinesim show $T/b --format json | jq .max_depth; inlinesim convert $T/b | tail -n 1 | wc -w"),
        "30000\n50002\n");
}
