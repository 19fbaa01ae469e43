/* The public header. In tiny, main -> wrapper -> loop -> leaf, and main -> log: see datasets/README.md. */
#include "inlinesim/inlinesim.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct inlinesim_study OpenStudy;
typedef struct inlinesim_result Result;
typedef struct inlinesim_run Run;
typedef struct inlinesim_table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OpenStudy, inlinesim_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, inlinesim_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, inlinesim_run_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, inlinesim_table_free)

static struct inlinesim_study *open_study(const char *path, const char *option)
{
    struct inlinesim_study *study = inlinesim_open(path, (const char *[]){option, NULL});
    cr_assert(study, "%s", inlinesim_error());
    return study;
}

/* Offers the next candidate, which must be a call to this function, and answers. */
static void answer(struct inlinesim_run *run, const char *callee, double value)
{
    uint32_t candidate = 0;
    cr_assert_eq(inlinesim_offer(run, 1, &candidate, NULL), 1, "%s", inlinesim_error());
    cr_assert_str_eq(inlinesim_plugin_api()->callee(run, candidate), callee);
    cr_assert_eq(inlinesim_decide(run, 1, &candidate, &value), 0);
}

Test(library, exports_the_names_of_its_header_alone)
{
    cr_expect_str_eq(
        shell_ok("nm -D --defined-only $(dirname $INLINESIM)/libinlinesim.so | awk '$2 != \"A\" {sub(/@.*/, "
                 "\"\", $3); print $3}' | sort"),
        shell_ok("grep -oP '^[^ /].*\\b\\Kinlinesim_\\w+(?=\\()' include/inlinesim/inlinesim.h | sort"));
    cr_expect_str_empty(shell_ok("nm -D --undefined-only $(dirname $INLINESIM)/libinlinesim.so | grep -wE "
                                 "'_?exit|f?puts|f?printf|std(out|err)|g_spawn_.*|fork' || true"));
    cr_expect_str_eq(shell_ok("inlinesim --version"), "inlinesim " INLINESIM_VERSION "\n");
}

Test(library, reads_what_the_command_prints)
{
    static const char *const fields[] = {"summary",   "functions",         "callees",
                                         "decisions", "cleanup_decisions", "stack"};
    struct inlinesim_study *study = open_study("datasets/mawk", "--set=hot-percentile=90");
    g_autoptr(Result) other G_GNUC_UNUSED = inlinesim_simulate(study, "none");
    g_autoptr(Result) result = inlinesim_simulate(study, "cluster:max-bloat=5");
    inlinesim_close(study);
    json_t *printed = shell_json(
        "inlinesim run datasets/mawk --set hot-percentile=90 --policy cluster:max-bloat=5 --format json");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autoptr(Table) table = inlinesim_read(result, fields[i]);
        json_auto_t *read = json_loads(inlinesim_json(table), 0, NULL);
        cr_expect(json_equal(read, json_object_get(printed, fields[i])), "%s", fields[i]);
    }
    cr_expect_str_eq(inlinesim_result_policy(result), json_string_value(json_object_get(printed, "policy")));
}

Test(library, steps_and_undoes)
{
    g_autoptr(OpenStudy) study = open_study("datasets/tiny", "--set=cleanup=0");
    g_autoptr(Run) run = inlinesim_start(study, "mine");
    uint32_t start = inlinesim_checkpoint(run), candidates[2];
    answer(run, "wrapper", 1);
    double features[2][INLINESIM_FEATURES];
    cr_assert_eq(inlinesim_offer(run, 2, candidates, *features), 2);
    cr_expect_eq(features[0][INLINESIM_CALLER_SIZE], 20, "main has grown by wrapper");
    cr_expect_eq(features[1][INLINESIM_CALL_COUNT], 1000, "wrapper's own body has gone, so leaf is next");
    cr_assert_eq(inlinesim_rollback(run, start), 0);
    answer(run, "wrapper", 0);
    answer(run, "log", 1);
    answer(run, "loop", 0);
    answer(run, "leaf", 1);
    cr_expect_eq(inlinesim_offer(run, 1, candidates, NULL), 0);
    g_autoptr(Result) result = inlinesim_finish(run);
    cr_expect_eq(inlinesim_figure(result, "ir_size"), 68);
    cr_expect_eq(inlinesim_figure(result, "calls_removed"), 1010);
    g_autoptr(Table) decisions = inlinesim_read(result, "decisions");
    cr_assert_eq(inlinesim_rows(decisions), 4);
    cr_expect_str_eq(inlinesim_text(decisions, 1, "context"), "main:2 @ log");
    cr_expect(inlinesim_number(decisions, 0, "inlined") == 0 &&
              inlinesim_number(decisions, 1, "inlined") == 1);
    cr_expect_null(inlinesim_finish(run));
    expect_contains(inlinesim_error(), "is finished");
}

Test(library, a_batch_takes_its_highest_answers_first)
{
    g_autoptr(OpenStudy) study = open_study("datasets/tiny", "--set=cleanup=0");
    g_autoptr(Run) run = inlinesim_start(study, "mine");
    uint32_t candidates[4];
    cr_assert_eq(inlinesim_offer(run, 4, candidates, NULL), 4);
    cr_assert_eq(inlinesim_decide(run, 4, candidates, (double[]){-5, 1, INLINESIM_VETO, 2}), 0);
    g_autoptr(Result) result = inlinesim_finish(run);
    g_autoptr(Table) decisions = inlinesim_read(result, "decisions");
    static const char *const expected[][2] = {
        {"wrapper", "not-chosen"}, {"loop", "vetoed"}, {"leaf", "chosen"}, {"log", "chosen"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        cr_expect_str_eq(inlinesim_text(decisions, i, "callee"), expected[i][0]);
        cr_expect_str_eq(inlinesim_text(decisions, i, "reason"), expected[i][1]);
    }
}

Test(library, every_kind_of_step_is_exported)
{
    g_autoptr(OpenStudy) study = open_study("datasets/tiny", NULL);
    g_autoptr(Run) run = inlinesim_start(study, "mine");
    const struct inlinesim_api *api = inlinesim_plugin_api();
    answer(run, "wrapper", 0);
    answer(run, "log", INLINESIM_VETO);
    api->consult(run, "llvm:hot-count=100");
    api->follow(run);
    api->set_level(run, "wrapper", INLINESIM_FOR_MINSIZE);
    g_autoptr(Result) result = inlinesim_finish(run);
    g_autoptr(Table) exported = inlinesim_export(result, scratch_path("plan"));
    cr_assert(exported, "%s", inlinesim_error());
    cr_expect_str_eq(shell_ok("grep -v '^#' $T/plan/calls.txt | grep . | sort"),
                     "force loop:3 @ leaf\nminsize wrapper\nveto main:2 @ log\n");
    cr_expect_eq(
        g_ascii_strtod(
            shell_ok("inlinesim run datasets/tiny --policy $T/plan --format json | jq .summary.text_bytes"),
            NULL),
        inlinesim_figure(result, "text_bytes"));
}

Test(library, the_labels_of_a_teacher_give_its_plan_again)
{
    static const char *const options[] = {NULL, "--program=datasets/mawk/O3-facts.json.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(OpenStudy) study = open_study("datasets/mawk", options[i]);
        g_autoptr(Result) teacher = inlinesim_simulate(study, "hottest:max-depth=1");
        g_autoptr(Run) run = inlinesim_imitate(teacher);
        double label = 0;
        for (uint32_t candidate = 0; inlinesim_offer(run, 1, &candidate, NULL);)
            cr_assert(!inlinesim_labels(run, 1, &candidate, &label) &&
                      !inlinesim_decide(run, 1, &candidate, &label));
        g_autoptr(Result) student = inlinesim_finish(run);
        cr_expect_gt(inlinesim_figure(teacher, "calls_removed"), 0);
        cr_expect_eq(inlinesim_figure(student, "calls_removed"), inlinesim_figure(teacher, "calls_removed"));
        cr_expect_eq(inlinesim_figure(student, "ir_size"), inlinesim_figure(teacher, "ir_size"));
    }
}

#define expect_failure(failed, cause)                                                                        \
    do {                                                                                                     \
        cr_expect(failed);                                                                                   \
        expect_contains(inlinesim_error(), cause);                                                           \
    } while (0)

Test(library, each_failure_has_its_cause)
{
    expect_failure(!inlinesim_open("absent", NULL), "absent: ");
    expect_failure(!inlinesim_open("datasets/tiny", (const char *[]){"--set", NULL}),
                   "is none of --program=");
    expect_failure(!inlinesim_open("datasets/tiny", (const char *[]){"--set=hot-cont=1", NULL}), "hot-count");
    expect_failure(
        !inlinesim_open("datasets/tiny", (const char *[]){"--program=tests/llvm/two_paths.ll", NULL}),
        "inlinesim import");
    g_autoptr(OpenStudy) study = open_study("datasets/tiny", NULL);
    expect_failure(!inlinesim_simulate(study, "hotest"), "the nearest is \"hottest\"");
    expect_failure(!inlinesim_start(study, "mine:max-bloat=x"), "takes a number");
    expect_failure(!inlinesim_finish(NULL) && inlinesim_offer(NULL, 1, NULL, NULL) == 0, "a run is needed");
    g_autoptr(Run) run = inlinesim_start(study, "mine"), other = inlinesim_start(study, "mine");
    expect_failure(inlinesim_decide(run, 1, &(uint32_t){99}, &(double){1}) && !inlinesim_finish(run),
                   "mine: it asked for candidate 99");
    expect_failure(inlinesim_decide(other, 1, &(uint32_t){0}, &(double){NAN}), "not a number");

    const char *list = scratch_file("calls", "force loop:3 @ leaf\n");
    g_autoptr(Result) result = inlinesim_simulate(study, keep(g_strconcat("listed:file=", list, NULL)));
    expect_failure(isnan(inlinesim_figure(result, "bytes")), "no figure \"bytes\"");
    expect_failure(!inlinesim_read(result, "calls"), "no field \"calls\"");
    expect_failure(!inlinesim_export(result, scratch_path("")), "holds other files");
    scratch_file("calls", "# inlinesim calls 1\n");
    expect_failure(!inlinesim_read(result, "functions"), "has changed");
}

struct worker {
    struct inlinesim_study *study;
    atomic_bool stop;
    double bytes;
    bool agreed;
};

static bool simulates_alike(const struct worker *worker)
{
    g_autoptr(Result) other G_GNUC_UNUSED = inlinesim_simulate(worker->study, "llvm:max-context-depth=2");
    g_autoptr(Result) result = inlinesim_simulate(worker->study, "cluster");
    return inlinesim_figure(result, "text_bytes") == worker->bytes;
}

static void *work(void *data)
{
    struct worker *worker = data;
    while (!worker->stop)
        worker->agreed &= simulates_alike(worker);
    return NULL;
}

Test(library, a_child_goes_on_though_another_thread_was_simulating)
{
    g_autoptr(OpenStudy) study = open_study("datasets/mawk", NULL);
    g_autoptr(Result) result = inlinesim_simulate(study, "cluster");
    struct worker worker = {study, false, inlinesim_figure(result, "text_bytes"), true};
    GThread *thread = g_thread_new("work", work, &worker);
    for (int i = 0; i < 4; i++) {
        cr_expect(simulates_alike(&worker));
        pid_t child = fork();
        if (!child) {
            alarm(120);
            _exit(!simulates_alike(&worker));
        }
        int status = -1;
        cr_expect(waitpid(child, &status, 0) == child && !status);
    }
    worker.stop = true;
    g_thread_join(thread);
    cr_expect(worker.agreed);
}
