#include "cli/confirm/trial.h"

#include "cli/backends/backends.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/record/binaries.h"
#include "cli/record/hardware_counter.h"
#include "cli/sampling/qemu.h"
#include "notebooks-export/table.h"
#include "sim/export/flags.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* This is about 10 ms of work. With less, a timing mostly measures whatever else the workload does. */
#define FEWEST_TIMED_INSTRUCTIONS 3e7

void trials_adopt_variables(struct study *study)
{
    for (const char *const *name = build_variables; *name; name++) {
        const char *then = g_environ_getenv(study->build.environment, *name), *now = g_getenv(*name);
        if (!now || g_str_equal(now, then ? then : ""))
            continue;
        warn("$%s is \"%s\", and the study was recorded with \"%s\"; the builds and the result are for the "
             "first",
             *name, now, then ? then : "");
        study->build.environment = g_environ_setenv(study->build.environment, *name, now, TRUE);
    }
}

static GStrv build_environment(const struct study *study, GString *shown)
{
    GStrv environment = g_get_environ();
    for (const char *const *name = build_variables; *name; name++) {
        const char *value = g_environ_getenv(study->build.environment, *name);
        if (!value)
            continue;
        environment = g_environ_setenv(environment, *name, value, TRUE);
        g_autofree char *entry = g_strconcat(*name, "=", value, NULL);
        flags_append_quoted(g_string_append_c(shown, ' '), entry);
    }
    return environment;
}

/* A study may come from anyone, so nothing of its own is run before it has been shown. */
static void show_command(const char *sources, const char *variables, const char *command)
{
    g_autofree char *text = g_strdup_printf("Each build runs the study's command in %s:%s%s\n  %s", sources,
                                            *variables ? "\n  export" : "", variables, command);
    print_note(text);
}

static const struct workspace *workspace_of(const struct trials *trials, unsigned slot)
{
    return trials->workspaces->pdata[slot];
}

static bool open_workspaces(struct trials *trials, const char *owner, const char *sources, GStrv environment,
                            unsigned slots, struct error *err)
{
    const struct toolchain *toolchain = toolchain_of_version(trials->study->build.compiler_version);
    trials->workspaces = g_ptr_array_new_with_free_func((GDestroyNotify)workspace_free);
    for (unsigned slot = 0; slot < slots; slot++) {
        g_autofree char *name = slot ? g_strdup_printf("%s/%u", owner, slot) : g_strdup(owner);
        struct workspace *workspace = workspace_open(name, sources, g_strdupv(environment), toolchain, err);
        if (!workspace)
            return false;
        g_ptr_array_add(trials->workspaces, workspace);
    }
    return true;
}

/* qemu comes first, as its counts are exact and it gives each function's. */
static bool choose_measurements(struct trials *trials, const char *target, struct error *err)
{
    trials->times =
        trials->asked == ASKED_TIME || (trials->asked == ASKED_NO_COST && target_runs_here(target));
    struct error no_qemu, no_counter = {"the program is for another processor"};
    g_autofree char *qemu = qemu_for_target(target, &no_qemu);
    bool has_qemu = qemu && qemu_check(qemu, target, &no_qemu);
    int counter = has_qemu || !target_runs_here(target) ? -1 : hardware_counter_open(&no_counter);
    if (counter >= 0)
        close(counter);
    trials->counter.cost = has_qemu ? RUN_COST_EMULATED : RUN_COST_COUNTED;
    trials->counts = has_qemu || counter >= 0;
    if (!trials->counts && trials->times)
        fprintf(stderr, "Builds are only timed: there is no qemu that loads plugins, and %s.\n",
                no_counter.message);
    return trials->counts || trials->times ||
           error_set(err, "instructions cannot be counted: %s, and %s", no_counter.message, no_qemu.message);
}

bool trials_start(struct trials *trials, const struct study *study, const char *owner, unsigned slots,
                  struct error *err)
{
    /*
     * A study has no source to recognise its folder by if its build compiled only copies. The current folder
     * is then used.
     */
    const char *watched = sources_first_watched(study->build.sources);
    g_autofree char *sources = watched ? study_find_sources(study) : realpath(".", NULL);
    if (!sources)
        return error_at(err, study->folder, 0,
                        "its sources, such as %s, are not here; run this where `record` ran",
                        watched ? watched : "");
    if (study->build.unplaced)
        return error_at(err, study->folder, 0,
                        "its build names the sources' folder, and the path %s would need quotes there; run "
                        "`inlinesim record` again here",
                        sources);
    g_autoptr(GString) variables = g_string_new(NULL);
    g_auto(GStrv) environment = build_environment(study, variables);
    show_command(sources, variables->str, study->build.command);
    trials->study = study;
    trials->counter = (struct runs){.watch = trials->output_varies ? NULL : file_watch_new(owner)};
    trials->timer =
        (struct runs){.cost = RUN_COST_TIMED, .watch = trials->output_varies ? NULL : file_watch_new(owner)};
    trials->functions = g_string_new(NULL);
    if (!open_workspaces(trials, owner, sources, environment, slots, err))
        return false;
    const struct compiler *cc = workspace_of(trials, 0)->cc;
    if (!g_str_equal(cc->version, study->build.compiler_version))
        warn("the study was made with %s, and the builds use %s", study->build.compiler_version, cc->version);
    return choose_measurements(trials, cc->target, err);
}

void trials_clear(struct trials *trials)
{
    runs_clear(&trials->counter);
    runs_clear(&trials->timer);
    g_clear_pointer(&trials->default_binaries, g_ptr_array_unref);
    g_clear_pointer(&trials->workspaces, g_ptr_array_unref);
    json_decref(trials->symbols);
    json_decref(trials->counted);
    if (trials->functions)
        g_string_free(trials->functions, TRUE);
}

bool trials_build(const struct trials *trials, const struct trial *trial, struct error *err)
{
    g_autofree char *log = g_build_filename(trial->folder, "build.log", NULL);
    const struct build_job job = {.kind = JOB_RESULT,
                                  .command = trials->study->build.command,
                                  .log = log,
                                  .timeout = trial->timeout,
                                  .launcher = trials->launcher,
                                  .links_with_cc = trials->study->build.links_with_cc,
                                  .result_folder = trial->folder};
    return workspace_build(workspace_of(trials, trial->slot), &job, err);
}

static void add_to(json_t *sums, const char *name, double more)
{
    json_object_set_new(sums, name, json_figure(more + number_in(sums, name)));
}

static void keep_functions(struct trials *trials)
{
    static const struct column columns[] = {
        {.key = "function"}, {.key = "bytes"}, {.key = "instructions"}, {0}};
    const struct tally_file *file = trials->counts ? trials->counter.tally : trials->timer.tally;
    bool by_function = trials->counts && trials->counter.cost == RUN_COST_EMULATED;
    json_decref(trials->symbols);
    json_decref(trials->counted);
    trials->symbols = json_object();
    trials->counted = json_object();
    table_csv_header(g_string_truncate(trials->functions, 0), columns);
    for (uint32_t i = 0; i < file->tally->function_count; i++) {
        const struct tally_function *counted = &tally_functions(file->tally)[i];
        double bytes = (double)(counted->end - counted->start);
        json_auto_t *row =
            json_pack("{so so so}", "function", json_text(file->names->pdata[i]), "bytes", json_figure(bytes),
                      "instructions", json_figure(by_function ? (double)counted->instructions : NAN));
        table_csv_row(trials->functions, columns, row);
        const char *name = text_in(row, "function");
        add_to(trials->symbols, name, bytes);
        if (by_function && counted->instructions)
            add_to(trials->counted, name, (double)counted->instructions);
    }
}

/*
 * The size of the stripped binaries, without the command lines that only inlinesim's builds record. It is NAN
 * if there is no llvm-strip, which leaves that column empty.
 */
static double stripped_bytes(const struct workspace *workspace, const GPtrArray *binaries)
{
    struct error ignored;
    g_autofree char *strip = compiler_tool(workspace->cc, "llvm-strip", "llvm", &ignored);
    g_autofree char *copy = workspace_path(workspace, "stripped"),
                    *log = workspace_path(workspace, "strip.log");
    double bytes = strip ? 0 : NAN;
    for (guint i = 0; strip && i < binaries->len; i++) {
        g_autoptr(GString) command = g_string_new(NULL);
        const char *words[] = {strip,
                               "--strip-all-gnu",
                               "--remove-section=.GCC.command.line",
                               "-o",
                               copy,
                               ((const struct elf_file *)binaries->pdata[i])->path};
        for (size_t word = 0; word < G_N_ELEMENTS(words); word++)
            shell_append(command, words[word]);
        g_auto(ShellResult) result = {0};
        GStatBuf status;
        bool ok = shell_run(&(struct shell_job){.command = command->str, .log = log}, &result, &ignored) &&
                  !g_stat(copy, &status);
        bytes += ok ? (double)status.st_size : NAN;
    }
    return bytes;
}

/* Builds are judged by time wherever the workload can be timed, unless --cost says otherwise. */
static bool choose_judge(struct trials *trials, struct workload *workload, struct measurement *measured,
                         struct error *err)
{
    g_autofree char *fault = NULL;
    if (trials->times && trials->asked == ASKED_NO_COST &&
        measured->instructions < FEWEST_TIMED_INSTRUCTIONS) {
        fault = g_strdup("the program does too little in the workload to be timed");
    } else if (trials->times && !timing_start(&trials->timer, workload, &measured->reported, &fault, err)) {
        if (trials->asked == ASKED_TIME || !trials->counts || interrupted())
            return false;
        fault = g_strdup_printf("the workload cannot be timed, as %s", err->message);
    }
    if (trials->asked == ASKED_INSTRUCTIONS)
        trials->judge = JUDGE_INSTRUCTIONS;
    else if (trials->times && (!fault || trials->asked == ASKED_TIME))
        trials->judge = JUDGE_TIME;
    else
        trials->judge = trials->counts ? JUDGE_SCALED_INSTRUCTIONS : JUDGE_NOISY_TIME;
    trials->times = trials->judge == JUDGE_TIME || trials->judge == JUDGE_NOISY_TIME;
    static const char *const remedies[] = {
        [JUDGE_TIME] = "time is still the judge, as you asked",
        [JUDGE_SCALED_INSTRUCTIONS] = "builds are judged by their instructions, scaled to time",
        [JUDGE_NOISY_TIME] = "each build is judged by the top of its time's interval"};
    if (fault)
        warn("%s; %s", fault, remedies[trials->judge]);
    return true;
}

static void keep_instructions(const struct trials *trials, const struct workload *workload,
                              struct measurement *measured)
{
    for (unsigned i = 0; i < workload->commands->names.len; i++)
        measured->workloads[i].instructions = trials->counts ? workload->instructions_of[i] : NAN;
}

static bool measure_default(struct trials *trials, struct workload *workload, struct measurement *measured,
                            struct error *err)
{
    g_autofree char *uncounted = NULL;
    if (trials->counts && !runs_measure_default(&trials->counter, workload, &measured->instructions, err)) {
        /* qemu cannot run every program. If the fault is the workload's own, timing it fails too. */
        if (!trials->times || interrupted())
            return false;
        uncounted = g_strdup(err->message);
        trials->counts = false;
        measured->instructions = NAN;
    }
    keep_instructions(trials, workload, measured);
    trials->output = trials->counts && !trials->output_varies ? workload->digests[SHELL_OUTPUT].hash : 0;
    if (!choose_judge(trials, workload, measured, err))
        return false;
    if (uncounted)
        warn("builds are only timed, as their instructions could not be counted: %s", uncounted);
    trials->has_default = true;
    trials->default_binaries = g_ptr_array_ref((GPtrArray *)workload->binaries);
    return !trials->times || timing_set_aside(workload->workspace, err);
}

static bool measure_candidate(struct trials *trials, struct workload *workload, struct measurement *measured,
                              struct error *err)
{
    double seconds = 0;
    if (trials->counts && !runs_measure(&trials->counter, workload, &measured->instructions, err))
        return false;
    keep_instructions(trials, workload, measured);
    return !trials->times || runs_measure(&trials->timer, workload, &seconds, err);
}

bool trials_measure(struct trials *trials, const struct trial *trial, struct measurement *measured,
                    struct error *err)
{
    const struct workspace *workspace = workspace_of(trials, trial->slot);
    trials->counter.differed = trials->timer.differed = false;
    g_autoptr(GPtrArray) binaries = binaries_open(workspace, trials->study->build.binaries, err);
    if (!binaries)
        return false;
    *measured = (struct measurement){binaries_text_bytes(binaries), stripped_bytes(workspace, binaries),
                                     .instructions = NAN, .reported = NAN};
    g_autofree char *log = g_build_filename(trial->folder, "workload.log", NULL);
    struct workload workload = {workspace, trials->runs, binaries, log, .timeout = trial->timeout};
    if (!(trials->has_default ? measure_candidate : measure_default)(trials, &workload, measured, err))
        return false;
    keep_functions(trials);
    return true;
}

bool trials_differed(const struct trials *trials)
{
    return trials->counter.differed || trials->timer.differed;
}

bool trials_time(struct trials *trials, const struct trial *trial, struct timing_aim aim,
                 struct measurement *measured, struct error *err)
{
    const struct workspace *workspace = workspace_of(trials, trial->slot);
    g_autoptr(GPtrArray) binaries = binaries_open(workspace, trials->study->build.binaries, err);
    g_autofree char *log = g_build_filename(trial->folder, "workload.log", NULL);
    struct workload reference = {workspace_of(trials, 0), trials->runs, trials->default_binaries, log,
                                 .timeout = trial->timeout},
                    candidate = {workspace, trials->runs, binaries, log, .timeout = trial->timeout};
    return binaries && timing_compare(&trials->timer, &reference, &candidate, aim, measured, err);
}
