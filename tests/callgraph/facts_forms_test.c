/* The compact form of facts, and JSON that is read piece by piece. */
#include "callgraph/program/facts_fields.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static struct program *read_facts(const char *text, size_t size, struct error *err)
{
    struct program *program = program_new(FACTS_FROM_FILE);
    if (facts_parse(program, "f", text, size, err))
        return program;
    program_free(program);
    return NULL;
}

static GString *packed(const char *json)
{
    struct error err;
    struct program *program = read_facts(json, strlen(json), &err);
    cr_assert(program, "%s", err.message);
    GString *bytes = facts_pack(program);
    program_free(program);
    return bytes;
}

Test(facts_forms, a_mask_has_room_for_every_field)
{
    for (int kind = 0; kind < FACT_RECORDS; kind++)
        cr_expect_leq(fact_tables[kind].count, MOST_FACTS);
}

Test(facts_forms, the_compact_form_holds_all_that_json_does)
{
    static const char *const files[] = {"tests/samples/facts-v3.json",
                                        "tests/samples/facts-v1-thinlto.json.gz",
                                        "datasets/ninja/O3-facts.json.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        shell_ok("inlinesim import %s -o $T/f && ! grep -q modules $T/f && "
                 "cmp <(inlinesim import $T/f -o -) <(inlinesim import %s -o -)",
                 files[i], files[i]);
}

Test(facts_forms, both_forms_give_the_same_results)
{
    static const char run[] = "inlinesim run datasets/cmark/cs.afdo.gz --format csv --program";
    shell_ok("inlinesim import datasets/cmark/O3-facts.json.gz -o $T/f.gz");
    cr_expect_str_eq(shell_ok("%s - <$T/f.gz", run), shell_ok("%s datasets/cmark/O3-facts.json.gz", run));
}

Test(facts_forms, a_second_file_refers_to_its_own_modules)
{
    shell_ok("inlinesim import tests/samples/facts-v2.json -o $T/f");
    cr_expect_str_eq(shell_ok("inlinesim import datasets/tiny/facts.json $T/f -o -"),
                     shell_ok("inlinesim import datasets/tiny/facts.json tests/samples/facts-v2.json -o -"));
}

Test(facts_forms, compact_version_1_opens_whole)
{
    cr_expect_str_eq(shell_ok("inlinesim import tests/samples/facts-compact-1 -o - | sed 1d"),
                     shell_ok("sed 1d tests/samples/facts-compact-1.json"));
}

Test(facts_forms, compact_version_2_opens_whole)
{
    shell_ok("inlinesim import tests/samples/facts-compact-2 -o - | cmp - tests/samples/facts-v3.json");
}

Test(facts_forms, the_name_chooses_the_form)
{
    static const char *const names[][2] = {
        {"a.json", "{"}, {"a.JSON.gz", "{"}, {"a.facts", "\x89"}, {"a.gz", "\x89"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        cr_expect_eq(*shell_ok("inlinesim import datasets/tiny/facts.json -o $T/%s && zcat -f $T/%s",
                               names[i][0], names[i][0]),
                     *names[i][1]);
    cr_expect_eq(*shell_ok("inlinesim import datasets/tiny/facts.json -o /dev/stdout"), '{');
}

/* Facts of version 1 have the whole body in each module. */
static size_t size_of_modules(int count)
{
    g_autoptr(GString) json = g_string_new("{'format': 'inlinesim-facts', 'version': 1, 'modules': [");
    for (int m = 0; m < count; m++) {
        g_string_append_printf(json, "%s{'functions': [{'name': 'f', 'size': 900, 'calls': [", m ? "," : "");
        for (int call = 0; call < 200; call++)
            g_string_append_printf(json, "%s{'callee': 'g', 'offset': %d}", call ? "," : "", call);
        g_string_append(json, "], 'linkage': 'once'}]}");
    }
    g_autoptr(GString) bytes = packed(g_strdelimit(g_string_append(json, "]}")->str, "'", '"'));
    return bytes->len;
}

Test(facts_forms, a_body_that_many_modules_define_is_stored_once)
{
    cr_expect_gt(size_of_modules(1), 600);
    cr_expect_lt(size_of_modules(11) - size_of_modules(1), 10UL * 30);
}

Test(facts_forms, every_cut_and_every_changed_byte_is_refused)
{
    g_autoptr(GString) bytes = packed(shell_ok("cat tests/samples/facts-v2.json"));
    struct error err;
    for (size_t at = 1; at < bytes->len; at++) {
        cr_assert_null(read_facts(bytes->str, at, &err));
        cr_assert_str_eq(err.message, "f: the file is cut short; copy or import it again");
        bytes->str[at] ^= 4;
        cr_assert_null(read_facts(bytes->str, bytes->len, &err));
        bytes->str[at] ^= 4;
    }
    expect_contains(err.message, "the file is damaged");
    bytes->str[strlen("\x89inlinesim-facts")]++;
    cr_assert_null(read_facts(bytes->str, bytes->len, &err));
    expect_contains(err.message, "version 3 need a newer inlinesim");
}

Test(facts_forms, every_cut_of_json_is_refused)
{
    const char *json = shell_ok("cat tests/samples/facts-v2.json");
    struct error err;
    for (size_t size = 0; size < strlen(json) - 1; size++) {
        cr_assert_null(read_facts(json, size, &err));
        expect_contains(err.message, "not valid JSON");
    }
}

Test(facts_forms, json_may_be_laid_out_in_any_way)
{
    static const char *const layouts[] = {"jq -S .", "jq -c ."};
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        shell_ok("cmp <(zcat datasets/cmark/O3-facts.json.gz | %s | inlinesim import - -o -) "
                 "<(inlinesim import datasets/cmark/O3-facts.json.gz -o -)",
                 layouts[i]);
}

Test(facts_forms, a_fault_far_into_json_has_its_line)
{
    static const char *const cases[][2] = {
        {"sed '900s/^{/{,/'", ":900: not valid JSON"},
        {"sed '900s/^/7 /'", "needs a \"name\""},
        {"head -n 900", ":901: not valid JSON: the file is cut short"},
        {"sed '$s/$/ x/'", "end of file expected"},
        {"sed '$s/}$/,\"modules\":[]}/'", "duplicate object key"},
    };
    shell_ok("zcat datasets/ninja/O3-facts.json.gz >$T/whole");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct output got = shell("%s $T/whole >$T/f; inlinesim import $T/f -o -", cases[i][0]);
        cr_expect_eq(got.status, 1);
        expect_contains(got.err, cases[i][1]);
    }
}
