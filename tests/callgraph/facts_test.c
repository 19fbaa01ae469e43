/* The facts file. */
#include "callgraph/program/facts.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* Each sample holds every field of its version, so writing it again shows any that was dropped. */
Test(facts, version_3_opens_whole)
{
    shell_ok("inlinesim import tests/samples/facts-v3.json -o - | cmp - tests/samples/facts-v3.json");
}

/* The first line has the version. */
Test(facts, version_2_opens_whole)
{
    static const char *const samples[] = {"tests/samples/facts-v2.json",
                                          "tests/samples/facts-v2-thinlto.json.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        shell_ok("inlinesim import %s -o - | sed 1d | cmp - <(zcat -f %s | sed 1d)", samples[i], samples[i]);
}

Test(facts, version_1_opens_whole)
{
    /* Version 2 spells "rare" as a frequency. */
    static const char same[] =
        "jq -S 'del(.version, .modules[].outdated) | walk(if type == \"object\" and .frequency == 0.01 "
        "then del(.frequency) | .rare = true else . end)'";
    static const char *const samples[] = {"facts-v1.json", "facts-v1-stb.json.gz",
                                          "facts-v1-thinlto.json.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        shell_ok("diff <(inlinesim import tests/samples/%s -o - | %s) <(zcat -f tests/samples/%s | %s)",
                 samples[i], same, samples[i], same);
}

Test(facts, imported_facts_of_version_1_advise_importing_again)
{
    struct output got =
        shell("inlinesim run datasets/cmark/cs.afdo.gz --program tests/samples/facts-v1-thinlto.json.gz");
    cr_expect_eq(got.status, 0);
    expect_contains(got.err, "importing the IR again would make the results better");
    cr_expect_null(strstr(
        shell("inlinesim run datasets/tiny/profile.prof --program datasets/tiny/facts.json").err, "again"));
}

Test(facts, imported_facts_of_version_2_advise_importing_again)
{
    struct output got = shell("inlinesim run datasets/mawk --program tests/samples/facts-v2-thinlto.json.gz");
    cr_expect_eq(got.status, 0);
    expect_contains(got.err, "importing again would make the results better");
    cr_expect_null(strstr(shell("inlinesim run datasets/mawk").err, "again"));
}

Test(facts, work_and_jumps_must_fit_the_blocks)
{
    static const char *const faults[][2] = {{".work += [1]", "2 numbers for each block"},
                                            {".work[0] = 65536", "work"},
                                            {".jumps += [0]", "two blocks for each jump"},
                                            {".jumps[1] = 9", "a jump's block"}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        struct output got = shell("jq '.modules[0].functions[0] |= (%s)' tests/samples/facts-v3.json >$T/f "
                                  "&& inlinesim import $T/f -o -",
                                  faults[i][0]);
        cr_expect_eq(got.status, 1);
        expect_contains(got.err, faults[i][1]);
    }
}

Test(facts, a_file_as_windows_saves_it_reads_the_same)
{
    cr_expect_str_eq(shell_ok("{ printf '\\xef\\xbb\\xbf'; sed 's/$/ \\r/' datasets/tiny/facts.json; } >$T/f "
                              "&& inlinesim import $T/f -o -"),
                     shell_ok("inlinesim import datasets/tiny/facts.json -o -"));
}

Test(facts, a_comment_or_a_code_fence_before_them_is_named)
{
    static const char *const lines[] = {"// mine", "# mine", "```json"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        struct output got =
            shell("sed '1i %s' datasets/tiny/facts.json >$T/f && inlinesim import $T/f -o -", lines[i]);
        cr_expect_eq(got.status, 1);
        expect_contains(got.err, "a comment or a code fence");
    }
}

static const char *fault_in(const char *text)
{
    struct error err;
    struct program *program = program_new(FACTS_FROM_FILE);
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    bool ok = facts_parse(program, "f.json", json, strlen(json), &err);
    program_free(program);
    return keep(g_strdup(ok ? "no fault" : err.message));
}

Test(facts, a_fault_is_named_with_its_place)
{
    static const char *const cases[][2] = {
        {"{'name': 'f'}", "function \"f\": a defined function needs a \"size\""},
        {"{'name': 'f', 'size': 1}, {'name': 'f', 'size': 1}", "listed twice"},
        {"{'name': 'f', 'size': -1}", "\"size\" must be a whole number"},
        {"{'name': 'f', 'size': 1, 'szie': 1}", "unknown field \"szie\""},
        {"{'name': 'f', 'size': 1, 'linkage': 'static'}", "choose from external, local"},
        {"{'name': 'f', 'size': 1, 'refs': [3]}", "must be a string"},
        {"{'name': 'f', 'size': 1, 'calls': [{'offset': 1}]}", "call 0: a call has either"},
        {"{'name': 'f', 'size': 1, 'calls': [{'callee': 'f', 'variant': 1}]}",
         "call 0: \"variant\" must be a whole number from 0 to 0"},
        {"{'name': 'f', 'size': 1, 'calls': [{'callee': 'f', 'scope': 0}]}", "refers to an empty list"},
        {"{'name': 'f', 'size': 1, 'calls': [{'callee': 'f'}], 'variants': [{'calls': [[0, 0, 0], [0, 0, "
         "0]]}]}",
         "variant 0: call 0 is listed twice"},
        {"{'name': 'f', 'size': 1, 'calls': [{'callee': 'f'}], 'variants': [{'calls': [[0, 0, 0, 0, 'g']]}]}",
         "only an indirect call"},
        {"{'name': 'f', 'size': 1, 'calls': [{'callee': 'f'}, {'callee': 'g'}], 'feeds': [[0, 1, 0]]}",
         "each of \"feeds\""},
        {"\n{'name': 'f',, }", "f.json:2: not valid JSON"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_contains(fault_in(keep(g_strdup_printf(
                            "{'format': 'inlinesim-facts', 'version': 1, 'modules': [{'functions': [%s]}]}",
                            cases[i][0]))),
                        cases[i][1]);
    expect_contains(fault_in("{'format': 'inlinesim-facts', 'version': 4}"), "needs a newer inlinesim");
    expect_contains(fault_in("{'schema': 1}"), "expected \"format\"");
}
