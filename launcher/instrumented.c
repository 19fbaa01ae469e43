/*
 * Runs a command of clang for the native recorder. clang takes no pass that is written in C, so the launcher
 * runs the driver's jobs itself, and splits each compile in two, as -save-temps does. Between the two halves,
 * the instrumenter rewrites the bitcode.
 */
#include "launcher/instrumented.h"

#include "launcher/note.h"

#include <stdio.h>
#include <unistd.h>

#define CODE_ACTIONS "-emit-obj -S -emit-llvm -emit-llvm-bc"
#define PROBES_OPTION "-fpseudo-probe-for-profiling"

/* clang's driver ends each job of the compiler proper with "-x LANGUAGE INPUT". */
enum { INPUT_WORDS = 3 };

static bool compiles_source(char *const *job)
{
    guint length = g_strv_length((char **)job);
    bool makes_code = false;
    for (guint i = 0; i < length; i++)
        makes_code |= word_in(job[i], CODE_ACTIONS);
    return length > INPUT_WORDS + 1 && g_str_equal(job[1], "-cc1") && makes_code &&
           g_str_equal(job[length - INPUT_WORDS], "-x") && !g_str_equal(job[length - 2], "ir");
}

/* Runs the words of `job` that come before `end` and are not in `dropped`, with `more` after them. */
static int run_job(struct launch *launch, char *const *job, guint end, const char *dropped,
                   const char *const *more)
{
    g_ptr_array_set_size(launch->command, 0);
    for (guint i = 0; i < end; i++)
        if (!word_in(job[i], dropped))
            add_word(launch, "%s", job[i]);
    add_words(launch, (char *const *)more);
    return run_command(launch, KEEP_NOTHING);
}

/* The second half gives no warnings, as those would be about the instrumented code, and quotes no bitcode in
 * an error. */
static int compile_instrumented(struct launch *launch, char *const *job)
{
    guint length = g_strv_length((char **)job);
    g_autofree char *bitcode = note_path(launch, "module.bc");
    g_autofree char *instrumenter = g_build_filename(launch->workspace, WORK_INSTRUMENTER, NULL);
    g_autofree char *runtime = g_build_filename(launch->workspace, WORK_RUNTIME, NULL);
    const char *key = g_strv_contains((const char *const *)job, PROBES_OPTION) ? "probes" : "lines";
    int status = run_job(launch, job, length, CODE_ACTIONS,
                         (const char *[]){"-emit-llvm-bc", "-disable-llvm-passes", "-o", bitcode, NULL});
    if (!status)
        status = run_job(launch, NULL, 0, "",
                         (const char *[]){instrumenter, "--instrument", key, runtime, bitcode, NULL});
    if (!status)
        status = run_job(launch, job, length - INPUT_WORDS, PROBES_OPTION,
                         (const char *[]){"-w", "-fno-caret-diagnostics", "-x", "ir", bitcode, NULL});
    unlink(bitcode);
    return status;
}

/* Configure scripts read the driver's warnings. CMake and libtool read the jobs that -v prints, without their
 * quotes. */
static void print_driver_messages(const char *answer, bool verbose)
{
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    for (char **line = lines; *line; line++)
        if (verbose ? **line && **line != ' ' : strstr(*line, "warning: ") != NULL)
            fprintf(stderr, "%s\n", *line);
}

static void print_job(char *const *job)
{
    g_autofree char *arguments = g_strjoinv(" ", (char **)job + 1);
    fprintf(stderr, " \"%s\" %s\n", job[0], arguments);
}

int run_instrumented(struct launch *launch, guint first, bool verbose)
{
    /* The files that pass between jobs then go away with the note. */
    g_setenv("TMPDIR", launch->note, TRUE);
    g_autofree char *answer = ask_command(launch, first, "-###");
    g_autoptr(GPtrArray) jobs = words_of_jobs(answer);
    bool any = false;
    for (guint i = 0; i < jobs->len; i++)
        any |= compiles_source(jobs->pdata[i]);
    if (!any)
        return run_command(launch, KEEP_NOTHING);
    print_driver_messages(answer, verbose);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    struct launch each = {launch->workspace, command, .note = launch->note};
    int status = 0;
    for (guint i = 0; !status && i < jobs->len; i++) {
        char **job = jobs->pdata[i];
        if (verbose)
            print_job(job);
        status = compiles_source(job) ? compile_instrumented(&each, job)
                                      : run_job(&each, job, g_strv_length(job), "", (const char *[]){NULL});
    }
    return status;
}
