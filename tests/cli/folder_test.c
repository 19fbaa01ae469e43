/* The folder of a result is whole, is its own, and can be committed. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define START "cp datasets/tiny/{profile.prof,facts.json} $T; cd $T; "
#define EXPORT "inlinesim export profile.prof --program facts.json "
#define TUNE "inlinesim tune profile.prof --program facts.json --goal size --points 10 -j 1 "
#define QUIET " >/dev/null 2>&1"

static void expect_refused(const char *command, const char *cause)
{
    const char *list = "cd $T; find . -printf '%p %y %l\\n' -type f -exec md5sum {} + | sort";
    const char *before = shell_ok("%s", list);
    struct output output = shell("cd $T; %s", command);
    cr_expect_eq(output.status, 1, "%s", command);
    expect_contains(output.err, cause);
    cr_expect_str_eq(shell_ok("%s", list), before, "%s", command);
}

Test(folder, other_peoples_files_are_refused_even_under_our_names)
{
    shell_ok(START
             "mkdir named builds builds/builds linked study; echo mine | tee named/{link.flags,origin.json} "
             "builds/builds/.gitignore;" EXPORT "--out plan && ln -s ../plan/unforced.csv linked &&"
             "echo mine >plan/calls.txt");
    shell_ok("cp tests/samples/study-v1.json $T/study/study.json");
    expect_refused(EXPORT "--out .", "holds other files");
    expect_refused(EXPORT "--out named", "holds other files, such as link.flags");
    expect_refused(TUNE "--confirm 'echo 1 1' --out builds", "holds other files, such as builds");
    expect_refused(EXPORT "--out linked", "holds other files");
    expect_refused(EXPORT "--out study", "holds a study");
    expect_refused(EXPORT "--policy hottest --out plan", "did not write the calls.txt");
    expect_refused("inlinesim export absent --out new/plan", "absent");
    expect_refused("flock plan " EXPORT "--out plan", "another inlinesim");
}

Test(folder, nothing_of_an_earlier_plan_stays_and_all_of_the_users_does)
{
    shell_ok(START TUNE
             "--builds 3 --confirm 'echo 1 1' --out plan && " EXPORT
             "--policy hottest --replay --out plan && test ! -e plan/builds -a ! -e plan/tune.json");
    shell_ok("cd $T; mkdir plan/notes && echo mine >plan/notes/a && chmod 2750 plan && ln -s plan link &&"
             "touch -d 2001-01-01 plan/*.* && " EXPORT "--policy none --out fresh");
    const char *folder = shell_ok("stat -c '%%i %%a' $T/plan");
    shell_ok("cd $T; " EXPORT "--policy none --out link && test -L link");
    cr_expect_str_eq(shell_ok("stat -c '%%i %%a' $T/plan"), folder);
    cr_expect_str_eq(shell_ok("cd $T; comm -3 <(ls -A plan) <(ls -A fresh); cat plan/notes/a"),
                     "notes\nmine\n");
    cr_expect_str_empty(shell_ok("cd $T; find . -name '*inlinesim-new' -o -type f ! -newermt 2002-01-01"));
    shell_ok("cd $T/plan && inlinesim export ../profile.prof --policy hottest --out . && test -e plan.prof");
}

Test(folder, a_setting_that_the_build_would_override_leaves_the_old_result)
{
    shell_ok(START "jq '.version = 3 | .modules[0].options = \"-inline-threshold=100\"' facts.json >own &&"
                   "mv own facts.json && " EXPORT "--set inline-threshold=100 --out plan");
    expect_refused(EXPORT "--set inline-threshold=50 --out plan", "would override");
    expect_refused(TUNE "--set inline-threshold=50 --out plan", "would override");
}

Test(folder, a_full_disk_leaves_the_old_result)
{
    shell_ok(START EXPORT "--policy hottest --out plan");
    expect_refused("ulimit -f 1; " EXPORT "--policy none --force-profile --out plan", "File too large");
}

/* Kills the program at the $KILL_AT-th change to a folder. With $NO_EXCHANGE, it is as in a mount point. */
static const char killer[] =
    "#define _GNU_SOURCE\n#include <signal.h>\n#include <stdlib.h>\n#include <sys/syscall.h>\n#include "
    "<unistd.h>\n"
    "static void step(void) { static int n; if (++n == atoi(getenv(\"KILL_AT\"))) raise(SIGKILL); }\n"
    "int unlinkat(int d, const char *p, int f) { step(); return syscall(SYS_unlinkat, d, p, f); }\n"
    "int renameat(int d, const char *p, int e, const char *q) {\n"
    "  step(); return syscall(SYS_renameat2, d, p, e, q, 0); }\n"
    "int renameat2(int d, const char *p, int e, const char *q, unsigned f) {\n"
    "  step(); return getenv(\"NO_EXCHANGE\") ? -1 : syscall(SYS_renameat2, d, p, e, q, f); }\n";

/* Gives what each kill left: the old result, the new one, or a part of one. The next run must mend it. */
static const char *states_after_kills(const char *variables)
{
    scratch_file("killer.c", killer);
    return shell_ok(
        START "cc -shared -fPIC killer.c -o killer.so || exit; mkdir w; new() { " EXPORT
              "--policy none --out w/plan" QUIET "; };"
              "new && echo mine >w/plan/notes && cp -r w/plan new && " EXPORT
              "--policy hottest --out w/plan" QUIET " && cp -r w/plan old || exit;"
              "same() { diff -r -x .inlinesim-new $1 w/plan; }; part() { ! { same $1 || :; } | grep -qv "
              "\"^Only in $1\"; };"
              "for n in $(seq 1 2 99); do rm -r w/plan; cp -r old w/plan;"
              "  %s ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 KILL_AT=$n LD_PRELOAD=$T/killer.so "
              "new && break;"
              "  test -e w/plan/notes || echo lost; if same old" QUIET "; then echo old; elif same new" QUIET
              "; then echo new;"
              "  elif part old || part new; then echo part; else echo mixed; fi;"
              "  new && diff -r new w/plan && test $(ls -A w) = plan || echo unmended; done | uniq | xargs",
        variables);
}

Test(folder, a_kill_leaves_one_whole_result)
{
    cr_expect_str_eq(states_after_kills(""), "old new\n");
}

Test(folder, where_folders_cannot_be_exchanged_a_kill_mixes_no_plans)
{
    cr_expect_str_eq(states_after_kills("NO_EXCHANGE=1"), "old part\n");
}

Test(folder, a_tuning_keeps_its_builds_until_it_is_replaced)
{
    shell_ok(START TUNE "--builds 3 --confirm 'echo 1 1' --out tuned && echo mine >tuned/builds/1/notes &&"
                        "cp -r tuned before");
    cr_expect_neq(shell("cd $T; " TUNE "--confirm 'echo $INLINESIM_FLAGS >named; false' --out tuned").status,
                  0);
    shell_ok("cd $T; diff -r -x .new before tuned && test -s $(cat named)");
    shell_ok("cd $T; " TUNE "--builds 2 --confirm 'echo $INLINESIM_FLAGS >named; echo 1 1' --out tuned &&"
             "test $(cat named) -ef tuned/builds/2/clang.flags &&"
             "test -s $(sed -n 's/^-fprofile-sample-use=//p' tuned/builds/2/clang.flags)");
    cr_expect_str_eq(shell_ok("cd $T/tuned/builds; ls; cat 1/notes"), "1\n2\nmine\n");
}

Test(folder, a_results_own_files_can_be_its_inputs)
{
    shell_ok(START EXPORT
             "--policy hottest --out plan && echo '# edited' >>plan/calls.txt && " EXPORT
             "--policy listed:file=plan/calls.txt --out plan && grep -q edited plan/calls.txt && " EXPORT
             "--out plan && test ! -e plan/calls.txt");
    shell_ok("cd $T; for policy in none hottest; do inlinesim export plan/input.prof --policy $policy --out "
             "plan &&"
             "cmp profile.prof plan/input.prof || exit; done");
}

Test(folder, results_without_a_list_of_files_are_replaced)
{
    shell_ok(START EXPORT "--out fresh && " EXPORT "--policy hottest --replay --out second && mkdir first &&"
                          "cp second/{*.flags,plan.*,unforced.csv} first");
    shell_ok("cp tests/samples/origin-v1.json $T/second/origin.json");
    shell_ok("cd $T; for old in first second; do " EXPORT
             "--out $old && diff <(ls -A fresh) <(ls -A $old) || exit; done");
}

Test(folder, a_result_holds_no_path_of_its_checkout)
{
    shell_ok(START "mkdir checkout; cd checkout; inputs=\"$T/profile.prof --program $T/facts.json\";"
                   "inlinesim export $inputs --policy hottest --replay --out plan &&"
                   "inlinesim export $inputs --out flags && inlinesim tune $inputs --goal size --points 10 "
                   "--policy listed:file=$PWD/plan/calls.txt --builds 2 --confirm 'echo 1 1' --out tuned");
    cr_expect_str_empty(shell("cd $T; grep -rlF ${T%%/} --exclude-dir=builds checkout").out);
    cr_expect_str_eq(shell_ok("cd $T/checkout; head -qn 1 {plan,flags}/clang.flags"),
                     "-fprofile-sample-use=plan/plan.prof\n-fprofile-sample-use=flags/input.prof\n");
    shell_ok("cd $T; " EXPORT
             "--policy hottest --out $T/fixed && grep -F =$T/fixed/plan.prof fixed/clang.flags");
}

Test(folder, a_notebook_spares_the_users_tables_and_is_written_whole)
{
    shell_ok(START "mkdir mine; echo a,b >mine/contexts.csv; inlinesim notebook profile.prof -o book");
    expect_refused("inlinesim notebook profile.prof -o mine", "did not write this file");
    shell_ok("cd $T; echo {} >mine/a.ipynb; echo earlier,columns >book/contexts.csv;"
             "inlinesim notebook profile.prof -o book");
    expect_refused("inlinesim notebook profile.prof -o mine/a.ipynb", "did not write this file");
    expect_refused("ulimit -f 2; inlinesim notebook profile.prof --policy none -o book", "File too large");
}
