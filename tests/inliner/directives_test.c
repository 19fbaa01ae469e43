/* Forcing and vetoing single calls: from a list, from `cluster` and from a plugin. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* The CGSCC inliner takes every call of the tiny program unless it is told otherwise. */
#define RUN                                                                                                  \
    "inlinesim run " TINY " --set inline-threshold=1000 --set cold-callsite-threshold=1000 --format json "
#define POLICY "[.decisions[] | select(.inlined) | .context]"
#define VETOED "[.cleanup_decisions[] | select(.reason == \"vetoed\") | .context]"
#define BOTH " | jq -j '(" POLICY " | join(\"; \")), \" | \", (" VETOED " | join(\"; \"))'"

static const char *follow(const char *list)
{
    scratch_file("calls", list);
    return shell_ok(RUN "--policy listed:file=$T/calls" BOTH);
}

Test(directives, forcing_a_chain_forces_each_call_on_it)
{
    cr_expect_str_eq(follow("force wrapper:1 @ loop:3 @ leaf\n"),
                     "wrapper:1 @ loop; wrapper:1 @ loop:3 @ leaf | ");
    cr_expect_str_eq(follow("# inlinesim calls 1\n"), " | ");
}

Test(directives, a_veto_goes_with_its_call_until_a_longer_chain_lifts_it)
{
    cr_expect_str_eq(follow("veto loop:3 @ leaf\n"),
                     " | loop:3 @ leaf; wrapper:1 @ loop:3 @ leaf; main:1 @ wrapper:1 @ loop:3 @ leaf");
    cr_expect_str_eq(follow("veto loop:3 @ leaf\nleave wrapper:1 @ loop:3 @ leaf\n"), " | loop:3 @ leaf");
    cr_expect_str_eq(follow("veto-link loop:3 @ leaf\n"), " | ");
}

Test(directives, a_veto_holds_at_its_own_step)
{
    scratch_file("calls", "veto-compile main:2 @ log\nveto-link main:1 @ wrapper\n");
    cr_expect_str_eq(shell_ok(RUN
                              "--set lto=thin --policy listed:file=$T/calls | jq -j '.cleanup_decisions[] | "
                              "select(.context == \"main:2 @ log\") | .step, \" \", .inlined, \";\"'"),
                     "compile false;link true;");
}

Test(directives, a_list_may_be_saved_or_typed_loosely)
{
    const char *want = keep(g_strdup(follow("force main:2 @ log\nveto main:1 @ wrapper\n")));
    cr_expect_str_eq(want, "main:2 @ log | main:1 @ wrapper");
    cr_expect_str_eq(
        follow("\xef\xbb\xbf# inlinesim calls 1\r\n  FORCE\tmain : 2@log \r\n\r\nVeto main:1 @ wrapper"),
        want);
    cr_expect_str_eq(follow("force main:2 @ log\rveto main:1 @ wrapper\r"), want);
}

Test(directives, a_bad_list_is_refused_with_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"\ninline main:2 @ log", "calls:2: a line starts with force"},
        {"force main", "calls:1: expected a chain"},
        {"force main @ log", "calls:1: expected FUNCTION:PLACE"},
        {"veto main:2 @ lgo", "calls:1: the program has no function \"lgo\""},
        {"veto main:7 @ log", "calls:1: main has no call at 7"},
        {"# inlinesim calls 2", "calls:1: this release reads only version 1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_file("calls", cases[i][0]);
        struct output result = shell(RUN "--policy listed:file=$T/calls");
        cr_expect_eq(result.status, 1, "%s", cases[i][0]);
        expect_contains(result.err, cases[i][1]);
    }
    expect_contains(shell(RUN "--policy listed:file=<(true)").err, "no such regular file");
    cr_expect_neq(shell(RUN "--policy listed:file=$T/calls -o $T/calls").status, 0);
    expect_contains(shell("inlinesim sweep " TINY " --policy listed --vary file=a,b").err,
                    "cannot be varied");
}

Test(directives, a_whole_cluster_leaves_the_cgscc_inliner_nothing_that_grows)
{
    /* Only leaf pays, and the three other calls are each the one call to an external function. */
    const char *spec = "--set hot-count=100 --set gc-sections=0 --policy cluster:min-gain=10";
    cr_expect_str_eq(shell_ok(RUN "%s" BOTH, spec), "loop:3 @ leaf | ");
    cr_expect_str_eq(shell_ok(RUN "%s,whole=1 | jq .summary.cleanup_inlined", spec), "0\n");
}

/* Builds a plugin whose `run` has this body, with one text parameter. find() gives the first call to a
 * callee. */
static void build_plugin(const char *body)
{
    scratch_file("p.c", keep(g_strconcat(
                            "#include <inlinesim/plugin.h>\n#include <stdio.h>\n#include <string.h>\n"
                            "static uint32_t find(const struct inlinesim_api *api, struct inlinesim_run "
                            "*run, const char *name)\n"
                            "{ uint32_t i = 0; while (strcmp(api->callee(run, i), name)) i++; return i; }\n"
                            "static const char *choose(const struct inlinesim_api *api, struct inlinesim_run "
                            "*run, const double *param)\n"
                            "{ if (!INLINESIM_HAS(api, veto)) return \"too old\";\n",
                            body,
                            "\nreturn NULL; }\n"
                            "const struct inlinesim_text_param inlinesim_plugin_texts[] = {{\"word\", "
                            "\"log\", \"\"}, {NULL}};\n"
                            "const struct inlinesim_policy inlinesim_plugin = {INLINESIM_PLUGIN_VERSION, "
                            "\"\", NULL, 0, choose};\n",
                            NULL)));
    shell_ok("cc -Iinclude -shared -fPIC $T/p.c -o $T/p.so");
}

Test(directives, a_plugin_vetoes_the_callee_that_a_text_names)
{
    build_plugin(
        "api->veto(run, find(api, run, api->text(run, 0)), INLINESIM_AT_EVERY_STEP);"
        "uint32_t saved = api->checkpoint(run);"
        "api->veto(run, find(api, run, \"leaf\"), INLINESIM_AT_COMPILE); api->rollback(run, saved);");
    cr_expect_str_eq(shell_ok(RUN "--policy $T/p.so" BOTH), " | main:2 @ log");
    cr_expect_str_eq(shell_ok(RUN "--policy $T/p.so:word=wrapper" BOTH), " | main:1 @ wrapper");
    build_plugin("return api->text(run, 0);");
    expect_contains(shell(RUN "--policy $T/p.so:word=/models/a:b.bin").err, "p.so: /models/a:b.bin");
    build_plugin("api->text(run, 1);");
    expect_contains(shell(RUN "--policy $T/p.so").err, "asked for text parameter 1");
}

Test(directives, a_plugin_amends_the_plan_of_a_built_in_policy)
{
    build_plugin("api->consult(run, \"priority:hot-count=100\"); api->follow(run);");
    cr_expect_str_eq(shell_ok(RUN "--policy $T/p.so" BOTH), "main:2 @ log; loop:3 @ leaf | ");
    build_plugin("api->consult(run, \"priority:hot-count=100\");"
                 "if (api->advised(run, find(api, run, \"wrapper\"))) return \"wrong\";"
                 "api->veto(run, find(api, run, \"log\"), INLINESIM_AT_EVERY_STEP); api->follow(run);");
    cr_expect_str_eq(shell_ok(RUN "--policy $T/p.so" BOTH), "loop:3 @ leaf | main:2 @ log");
    build_plugin("api->consult(run, \"clutser\");");
    expect_contains(shell(RUN "--policy $T/p.so").err, "it consulted \"clutser\": there is no policy");
}

Test(directives, a_plugin_reads_the_estimates_that_the_run_ends_with)
{
    build_plugin("uint32_t leaf = find(api, run, \"leaf\");"
                 "double before = api->total(run, INLINESIM_INSTRUCTIONS), move = api->feature(run, leaf, "
                 "INLINESIM_MOVE_INSTRUCTIONS);"
                 "api->accept(run, leaf, INLINESIM_ORIGINAL_BODY);"
                 "fprintf(stderr, \"[%.0f, %.17g, %.17g]\", api->total(run, INLINESIM_TEXT_BYTES), move,"
                 "        api->total(run, INLINESIM_INSTRUCTIONS) - before);");
    const json_t *seen =
        shell_json("inlinesim run " TINY
                   " --policy $T/p.so --set cleanup=0 --format json -o $T/out 2>&1 | grep -o '\\[.*\\]'");
    cr_expect_eq(json_number_value(json_array_get(seen, 0)),
                 g_ascii_strtod(shell_ok("jq .summary.text_bytes $T/out"), NULL));
    double move = json_number_value(json_array_get(seen, 1)),
           change = json_number_value(json_array_get(seen, 2));
    cr_expect_lt(move, 0);
    cr_expect_float_eq(move, change, -move / 100);
}

Test(directives, features_have_each_call_s_surroundings_and_its_end)
{
    scratch_file("a.c", "int ext(int, int);\n"
                        "int f(int a, int b) { return ext(a, b) + ext(b, a); }\n"
                        "int top(int n) { int s = f(1, 2);\n"
                        " for (int i = 0; i < n; i++) {\n"
                        "  for (int j = 0; j < n; j++)\n"
                        "   s += f(j, 7);\n"
                        "  s += f(s, i); }\n"
                        " return s; }\n");
    scratch_file("p", "top:900:1\n 0: 1 f:1\n 3: 500 f:500\n 4: 50 f:50\n");
    scratch_file("calls", "force top:0 @ f\nveto top:4 @ f\n");
    shell_ok("cd $T && clang-19 -O2 -gline-tables-only -fprofile-sample-use=p -c a.c -mllvm "
             "-print-before=sample-profile "
             "-mllvm -ir-dump-directory=ir && inlinesim import ir -o facts.json");
    cr_expect_str_eq(
        shell_ok(
            "cd $T && inlinesim features p --program facts.json --policy listed:file=calls | awk -F, '"
            "NR == 1 {for (i = 1; i <= NF; i++) at[$i] = i} $3 == \"f\" {print $at[\"file\"], $at[\"line\"], "
            "$at[\"loop_depth\"], $at[\"constant_arguments\"], $at[\"outcome\"], $at[\"outcome_reason\"]}' | "
            "sort"),
        "a.c 3 0 2 policy chosen\na.c 6 2 1 cleanup hot\na.c 7 1 0 called vetoed\n");
}
