/* `record`, `tune --run` and `check` as users meet them: failures, second tries, and sources that move on. */
#include "tests/record/commands.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>

static const char *expect_failure(struct output result, int status, const char *message)
{
    cr_expect_eq(result.status, status, "%s", result.err);
    expect_contains(result.err, message);
    return result.err;
}

Test(record, each_mistake_is_named)
{
    static const char *const cases[][2] = {
        {RECORD "--build 'echo one; echo two >&2; exit 3' --binary main --run x",
         "status 3. Its last lines:\n  | one\n  | two\nThe whole log is study/logs/"},
        {RECORD "--build true --binary main --run x", "left $INLINESIM_BUILD empty"},
        {RECORD "--build " QUICK_BUILD " --binary app --run x",
         "made no app in $INLINESIM_BUILD, where --binary starts from; it made main"},
        {RECORD "--build 'gcc other.c lib/numbers.c -o $INLINESIM_BUILD/main' --binary main --run x",
         "the build must use $CC"},
        {RECORD "--build 'gcc $CFLAGS other.c' --binary main --run x", "The build ran GCC"},
        {"CFLAGS=-O0 " QUICK_RECORD, "the build is at -O0"},
        {RECORD
         "--build 'cmake -B $INLINESIM_BUILD -DCMAKE_BUILD_TYPE=debug && make -C $INLINESIM_BUILD main' "
         "--binary main --run x",
         "CMake's Debug configuration"},
        {"CC=gcc " QUICK_RECORD, "it must be clang"},
        {"CXX=clang++-22 CC=clang-19 " QUICK_RECORD, "$CC is clang 19 and $CXX is clang 22"},
        {"printf '#!/bin/sh\\necho clang version 14.0.6; echo Target: x86_64' >$T/old && chmod +x $T/old && "
         "CC=$T/old " QUICK_RECORD,
         "$CC is clang version 14.0.6, and it must be clang 19 or later"},
        {"CC=clang-99 " QUICK_RECORD, "its package is clang-99"},
        {"CC='clang-19 --target=riscv64-linux-gnu' " QUICK_RECORD, "the compiler is for riscv64"},
        {"CC='clang-19 --target=riscv64-linux-gnu' " QUICK_RECORD EMULATED, "this build is for riscv64"},
        {QUICK_RECORD " --out lib", "holds other files"},
        {"inlinesim run study", "has not finished it"},
    };
    shell_ok(COPY_PROJECT);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_failure(shell(IN_PROJECT "%s", cases[i][0]), 1, cases[i][1]);
    cr_expect_str_empty(shell_ok("find $T -mindepth 1 -name 'inlinesim-*'"));
}

/* Every build would be the first, and nothing else would show it. */
Test(record, refuses_a_build_that_keeps_its_objects)
{
    expect_failure(shell(COPY_PROJECT " && " IN_PROJECT RECORD
                                      "--build 'make -f plain.mk main && cp main $INLINESIM_BUILD' "
                                      "--binary main --run '$INLINESIM_RUN 30'"),
                   1, "holds objects of an earlier build");
}

/* Its statics are named for another path. */
Test(record, takes_a_profile_from_elsewhere)
{
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD
                          " && inlinesim run study --format remarks >$T/expected && "
                          "inlinesim convert study | sed -E 's/\\b(sift|median|rising)\\b/&.__uniq.1234/g' "
                          ">$T/production.prof && "
                          "grep -q uniq $T/production.prof && rm -r study");
    expect_contains(
        shell_ok(IN_PROJECT RECORD "--build " QUICK_BUILD " --binary main --profile $T/production.prof"),
        "100.0% of samples matched");
    shell_ok(IN_PROJECT "inlinesim run study --format remarks | cmp - $T/expected");
}

Test(record, a_study_moves_and_says_when_it_is_stale)
{
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD
                          " && inlinesim export study --policy cluster --out tuned && cp -r study $T/away");
    cr_expect_str_empty(shell(IN_PROJECT "inlinesim run study").err);
    cr_expect_str_eq(shell_ok("cd / && inlinesim run $T/away --format json 2>&1 | jq .summary"),
                     shell_ok(IN_PROJECT "inlinesim run study --format json | jq .summary"));
    expect_failure(shell(CLEAN "cd / && inlinesim tune $T/away --goal size --run x --out $T/out"), 1,
                   "are not here");
    expect_failure(shell(IN_PROJECT "inlinesim run study -o study/profile.afdo"), 1, "would be replaced");
    expect_contains(shell_ok(IN_PROJECT "inlinesim check tuned"), "0 of its 4 sources changed");

    /* One function of numbers.c gets another branch, and the other stays. */
    shell_ok(IN_PROJECT
             "sed -i 's|^    return .state|    if (*state == 7) count_digits(1, 2);\\n&|' lib/numbers.c && "
             "clang-19 --config=tuned/inlinesim-compile.cfg main.c lib/*.c -o $T/main");
    expect_contains(shell("inlinesim run \"$T/my project/study\"").err,
                    "1 of its 4 sources changed, such as lib/numbers.c");
    expect_contains(shell(IN_PROJECT "inlinesim check tuned --max-stale 0").out,
                    "The result may no longer fit.");
    expect_contains(shell(IN_PROJECT "inlinesim check tuned --max-stale 0 --binary $T/main").out,
                    "The result no longer fits.");
    const json_t *rough = shell_json(IN_PROJECT "inlinesim check tuned --max-stale 50 --format json");
    const json_t *exact = shell_json(IN_PROJECT "inlinesim check tuned --binary $T/main --format json");
    double most = json_number_value(json_object_get(rough, "stale_share")),
           real = json_number_value(json_object_get(exact, "stale_share"));
    cr_expect(real > 0 && real < most && most < 0.5, "%g, at most %g", real, most);
    cr_expect_str_eq(
        shell_ok(IN_PROJECT
                 "inlinesim check tuned --binary $T/main --format json | jq -r '.stale_functions[].name'"),
        "draw_number\n");
    expect_failure(shell(IN_PROJECT "inlinesim check tuned --binary $T/main --max-stale 0"), 1,
                   "--max-stale 0 is exceeded");

    shell_ok("mkdir $T/bin && cp /bin/true $T/bin/clang-19");
    expect_contains(shell(IN_PROJECT "PATH=$T/bin:$PATH inlinesim run study").err,
                    "the compiler has changed");
}

Test(record, a_binary_that_is_renamed_after_its_link_keeps_the_links_remarks)
{
    shell_ok(COPY_PROJECT
             " && " IN_PROJECT "CFLAGS=-flto=thin LDFLAGS=-fuse-ld=lld " RECORD "--build " QUICK_BUILD
             "' && mv $INLINESIM_BUILD/main $INLINESIM_BUILD/app' --binary app --run '$INLINESIM_RUN 30' && "
             "jq -e '.steps.link.compiler + .cleanup.steps.link.compiler > 0' study/verify.json");
}

#define SIZE_AS_OUTPUT "--run '$INLINESIM_RUN 1; size -A $INLINESIM_BUILD/main' "

Test(record, tune_checks_each_build_and_lists_near_misses)
{
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD);
    struct output differs = shell(IN_PROJECT QUICK_TUNE "--builds 2 " SIZE_AS_OUTPUT);
    expect_failure(differs, 0, "its standard output is not that of LLVM's default build");
    expect_contains(differs.err, "Each build runs the study's command");
    expect_contains(differs.out, "Nothing beats LLVM's default");
    expect_failure(shell(IN_PROJECT QUICK_TUNE "--run '$INLINESIM_RUN 1; date +%%N'"), 1,
                   "give --output-varies");
    expect_failure(shell(IN_PROJECT QUICK_TUNE "--builds 2 --run '$INLINESIM_RUN 1 && test $(ls $T/\"my "
                                               "project\"/tuned/builds/*/build.log | wc -l) = 9'"),
                   1, "ended with status 1");

    skip_without_qemu_plugins();
    /* Each build does more work than the one before. By the estimates, all keep to this tolerance. */
    const char *slower =
        IN_PROJECT "rm -f $T/n; " QUICK_TUNE "--builds 2 --cost instructions --tolerance 20 --output-varies "
                   "--run 'echo >>$T/n; $INLINESIM_RUN $(wc -l <$T/n)'";
    const char *option =
        shell_ok("%s --format json | jq -j 'select(.result.default) | .near_misses[0].option'", slower);
    cr_assert(g_str_has_prefix(option, "--tolerance "), "%s", option);
    expect_contains(shell_ok("%s", slower), option);
    expect_contains(shell_ok(IN_PROJECT "cat tuned/builds/1/functions.csv"), "\nsort_numbers,");
    double spare =
        strtod(option + strlen("--tolerance "), NULL) -
        strtod(shell_ok(IN_PROJECT "jq '100 * .builds[1].measured.cost_change' tuned/tune.json"), NULL);
    cr_expect(spare >= 0 && spare <= 0.1, "%g", spare);
    /* A wider limit also changes the search, so the candidate may be another. */
    cr_expect_str_eq(shell_ok("%s --tolerance 10000 --format json | jq .result.default", slower), "false\n");
}

/* Only what holds whatever the times are. */
Test(record, tune_times_builds_in_pairs)
{
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD " && " WITHOUT_QEMU QUICK_TUNE
                          "--builds 2 --parallel 2 --cost time --tolerance 10000 --output-varies "
                          "--run '$INLINESIM_RUN 1 && size $INLINESIM_BUILD/main | tail -n 1 >>$T/order'");
    cr_expect_str_eq(
        shell_ok(IN_PROJECT "jq -c '[.cost, .judge, (.timings[] | .build, .afresh)]' tuned/tune.json"),
        "[\"time\",\"time\",2,true]\n");
    /* The candidate is checked, and counted if the processor can, and then timed twice, each time in 24
     * pairs. */
    const char *order = shell_ok("awk 'NR == 1 {first = $0} {printf $0 == first ? \"A\" : \"B\"}' $T/order");
    cr_expect(g_regex_match_simple("^A+BB?(ABBA){24}$", order, 0, 0), "%s", order);
}

/* Its runs sleep for 10, 40 and 70 ms in turn, so no pair of them agrees. */
Test(record, a_noisy_workload_is_judged_by_its_instructions)
{
    skip_if_sanitized();
    skip_without_qemu_plugins();
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD);
    expect_contains(shell(IN_PROJECT QUICK_TUNE
                          "--builds 2 --output-varies --run '$INLINESIM_RUN 400 && echo >>$T/turns && "
                          "sleep 0.0$(($(wc -l <$T/turns) %% 3 * 3 + 1))'")
                        .err,
                    "too noisy to time");
    shell_ok(IN_PROJECT "jq -e '.judge == \"scaled-instructions\" and .timings == [] and "
                        ".result.measured.instructions_change < 0.0135' tuned/tune.json");
}

Test(record, a_workload_that_cannot_be_timed_is_judged_by_its_instructions)
{
    skip_without_qemu_plugins();
    shell_ok(COPY_PROJECT " && " IN_PROJECT QUICK_RECORD);
    expect_contains(shell(IN_PROJECT QUICK_TUNE "--builds 5 --run '$INLINESIM_RUN 1'").err,
                    "too little in the workload to be timed");
    shell_ok(IN_PROJECT
             "jq -e '.judge == \"scaled-instructions\" and .timings == [] and all(.builds[].measured; "
             ".file_bytes > .size) and"
             "(.result.measured | .cost_change <= 0.01 and .instructions_change < 0.02)' tuned/tune.json");
    /* A rival's folder gives the build that its flag does. */
    shell_ok(IN_PROJECT "inlinesim tune study --pick 4 --out tuned && text() { clang-19 \"$@\" main.c "
                        "lib/*.c -o $T/main$2 && llvm-objcopy-19 -O binary -j .text $T/main$2 -; } &&"
                        "cmp <(text --config=tuned/inlinesim-compile.cfg -O3) <(text "
                        "--config=tuned/builds/1/inlinesim-compile.cfg -Oz)");
}
