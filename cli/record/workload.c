#include "cli/record/workload.h"

#include "cli/process/supervisor.h"
#include "cli/record/hardware_counter.h"
#include "cli/toolchain/private_file.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/*
 * Files in the workspace, from which a workload's `paths` and `discarded` are filled. The qemu plugin writes
 * WRITTEN. The script $INLINESIM_RUN writes ARGUMENTS, and creates OUTPUT_KEPT unless its output is
 * /dev/null.
 */
#define WRITTEN "written"
#define ARGUMENTS "arguments"
#define OUTPUT_KEPT "heard"

/* The script that starts the program under any recorder. For a library, it starts a shell instead. */
#define STARTER "run"
/* $INLINESIM_RUN for a library: this script only starts its arguments. */
#define HOST_STARTER "host"

char *workload_masked_text(const struct workspace *workspace)
{
    return g_path_get_basename(workspace->folder);
}

static const struct elf_file *program_of(const struct workload *workload)
{
    return workload->binaries->pdata[0];
}

/*
 * "LD_LIBRARY_PATH=..." with the folders of the project's libraries, in case the program has no run path to
 * them. It is empty if there are no libraries. To be freed.
 */
static char *library_path(const struct workload *workload)
{
    GString *value = g_string_new(NULL);
    for (guint i = elf_file_is_library(program_of(workload)) ? 0 : 1; i < workload->binaries->len; i++) {
        g_autofree char *folder =
            g_path_get_dirname(((const struct elf_file *)workload->binaries->pdata[i])->path);
        g_autofree char *entry = g_strconcat(folder, ":", NULL);
        if (!strstr(value->str, entry))
            g_string_append(value, entry);
    }
    const char *own = g_environ_getenv(workload->workspace->environment, "LD_LIBRARY_PATH");
    if (!value->len)
        return g_string_free(value, FALSE);
    if (own && *own)
        g_string_append(value, own);
    else
        g_string_truncate(value, value->len - 1);
    return g_string_free(g_string_prepend(value, "LD_LIBRARY_PATH="), FALSE);
}

static bool run_one(struct workload *workload, const char *command, char **environment,
                    SupervisorArray *leftovers, struct error *err)
{
    const struct workspace *workspace = workload->workspace;
    g_autofree char *started = workspace_path(workspace, "started");
    unlink(started);
    g_autofree char *name = workload_masked_text(workspace);
    g_autoptr(GString) line = g_string_new(command);
    if (elf_file_is_library(program_of(workload))) {
        g_string_printf(line, "exec %s/" STARTER " -c", workspace->folder);
        shell_append(line, command);
    }
    const struct shell_job job = {line->str,
                                  environment,
                                  workspace->sources,
                                  workload->log,
                                  .timeout = workload->timeout,
                                  .gets_input = true,
                                  .masked = name,
                                  .leftovers = leftovers};
    g_auto(ShellResult) result = {0};
    struct error cause;
    bool ok = shell_run(&job, &result, &cause);
    const char *advice = "";
    if (!result.lacked_input && !g_file_test(started, G_FILE_TEST_EXISTS))
        advice =
            "\nIt never started the program: it must do so as $INLINESIM_RUN. Write it in single quotes, so "
            "that your own shell leaves that variable alone";
    else if (!ok && strstr(result.tail->str, "qemu: uncaught target signal 4"))
        advice = "\nqemu lacks an instruction that the program uses, such as AVX-512; lower its -march";
    for (int stream = 0; stream < SHELL_STREAMS; stream++) {
        struct digest *all = &workload->digests[stream];
        *all = (struct digest){(all->hash * 31) + result.digests[stream].hash,
                               all->bytes + result.digests[stream].bytes};
    }
    workload->seconds += result.seconds;
    return (ok && !*advice) || error_set(err, "the workload `%.200s` failed%s%s%s", command, ok ? "." : ": ",
                                         ok ? "" : cause.message, advice);
}

/*
 * The lines of the script $INLINESIM_RUN that list its arguments and the targets of its output. To be freed.
 */
static char *listing_lines(const struct workspace *workspace)
{
    return g_strdup_printf(
        "[ /dev/stdout -ef /dev/null ] || : >%s/" OUTPUT_KEPT "\n"
        "for inlinesim_word in \"$@\" \"$(readlink /proc/$$/fd/1)\" \"$(readlink /proc/$$/fd/2)\"; do\n"
        "  printf '%%s\\0%%s\\0' \"$PWD\" \"$inlinesim_word\" >>%s/" ARGUMENTS "\n"
        "done\n",
        workspace->folder, workspace->folder);
}

/*
 * Moves the texts of a file into `paths`, each after `folder` unless that is NULL. Gives whether the file
 * existed.
 */
static bool take_list(struct workload *workload, const char *name, const char *folder)
{
    g_autofree char *path = workspace_path(workload->workspace, name), *texts = NULL;
    size_t size = 0;
    g_file_get_contents(path, &texts, &size, NULL);
    for (size_t at = 0; at < size; at += strlen(texts + at) + 1) {
        if (folder)
            g_ptr_array_add(workload->paths, g_strdup(folder));
        g_ptr_array_add(workload->paths, g_strdup(texts + at));
    }
    return !unlink(path);
}

static void take_lists(struct workload *workload)
{
    bool wrote = take_list(workload, WRITTEN, "/"), output_kept = take_list(workload, OUTPUT_KEPT, NULL);
    take_list(workload, ARGUMENTS, NULL);
    workload->discarded = !wrote && !output_kept;
}

/* Where the count of instructions so far is found. With neither, there is none. */
struct instruction_source {
    const struct tally *tally;
    int counter; /* from hardware_counter_open(), or -1 */
};

static bool run_workload(struct workload *workload, unsigned index, char **environment,
                         struct instruction_source source, struct error *err)
{
    const struct span commands = workload->commands->of[index];
    double seconds = workload->seconds, instructions = 0;
    bool ok = true;
    /* One command may start a server for the next. */
    SupervisorArray *leftovers = supervisors_new();
    for (uint32_t i = commands.first; ok && i < span_end(commands); i++)
        ok = run_one(workload, workload->commands->all->pdata[i], environment, leftovers, err);
    array_unref(leftovers);
    if (source.tally)
        instructions = (double)source.tally->instructions;
    ok = ok && (source.counter < 0 || hardware_counter_read(source.counter, &instructions, err));
    for (unsigned i = 0; i < index; i++)
        instructions -= workload->instructions_of[i];
    workload->instructions_of[index] = instructions;
    workload->seconds_of[index] = workload->seconds - seconds;
    return ok;
}

/* `starter` is the start of the shell command that runs the program, whose path is added here. */
static bool run_all(struct workload *workload, GString *starter, struct instruction_source source,
                    struct error *err)
{
    const struct workspace *workspace = workload->workspace;
    bool is_library = elf_file_is_library(program_of(workload));
    shell_append(starter, is_library ? "/bin/sh" : program_of(workload)->path);
    g_autofree char *listing = workload->paths ? listing_lines(workspace) : g_strdup("");
    g_autofree char *script =
        g_strdup_printf(": >%s/started\n%s%s \"$@\"", workspace->folder, listing, starter->str);
    g_autofree char *path = workspace_path(workspace, is_library ? HOST_STARTER : STARTER);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(workspace->environment), "INLINESIM_RUN", path, TRUE);
    memset(workload->digests, 0, sizeof workload->digests);
    workload->statuses = 0;
    workload->seconds = 0;
    unlink(workload->log);
    bool ok = workspace_write_script(workspace, STARTER, script, err) &&
              (!is_library || workspace_write_script(workspace, HOST_STARTER, "exec \"$@\"", err));
    for (unsigned i = 0; ok && i < workload_count(workload->commands); i++)
        ok = run_workload(workload, i, environment, source, err);
    if (workload->paths)
        take_lists(workload);
    return ok;
}

static bool run_natively(struct workload *workload, const char *prefix, int counter, struct error *err)
{
    g_autofree char *libraries = library_path(workload);
    g_autoptr(GString) starter = g_string_new("exec");
    if (prefix)
        g_string_append_printf(starter, " %s", prefix);
    if (*libraries) {
        shell_append(starter, "env");
        shell_append(starter, libraries);
    }
    return run_all(workload, starter, (struct instruction_source){NULL, counter}, err);
}

bool workload_run(struct workload *workload, const char *prefix, struct error *err)
{
    return run_natively(workload, prefix, -1, err);
}

bool workload_run_counted(struct workload *workload, struct error *err)
{
    int counter = hardware_counter_open(err);
    if (counter < 0)
        return false;
    bool ok = run_natively(workload, NULL, counter, err);
    close(counter);
    return ok;
}

char *qemu_for_target(const char *target, struct error *err)
{
    g_autofree char *name = g_strdup_printf("qemu-%.*s", (int)strcspn(target, "-"), target);
    if (g_str_equal(name, "qemu-x86_64") || g_str_equal(name, "qemu-aarch64"))
        return tool_find(name, "qemu-user", err);
    error_format(
        err, NULL, 0,
        "the recorder knows x86-64 and AArch64, and this build is for %s; record on the real machine, and "
        "give --profile",
        target);
    return NULL;
}

/* Where the C library for another machine lies, as Debian's cross packages install it. To be freed. */
static char *system_libraries(const char *machine)
{
    struct utsname host;
    if (g_getenv("QEMU_LD_PREFIX"))
        return g_strdup(g_getenv("QEMU_LD_PREFIX"));
    return !uname(&host) && g_str_equal(host.machine, machine)
               ? g_strdup("/")
               : g_strdup_printf("/usr/%s-linux-gnu", machine);
}

/* The plugin is reached by a link, as its own path may hold a comma, which would end qemu's option. */
static bool describe_qemu(struct tally *tally, const struct workspace *workspace, const char *machine,
                          struct error *err)
{
    g_autofree char *qemu = qemu_for_target(machine, err), *libraries = system_libraries(machine);
    g_autofree char *plugin = qemu ? private_file("inlinesim-recorder.so", err) : NULL;
    g_autofree char *link = workspace_path(workspace, "recorder.so");
    if (!plugin)
        return false;
    unlink(link);
    g_snprintf(tally->folder, PATH_MAX, "%s/", workspace->build);
    g_snprintf(tally->plugin, PATH_MAX, "%s,tally=%s/tally", link, workspace->folder);
    g_strlcpy(tally->qemu, qemu, PATH_MAX);
    g_strlcpy(tally->libraries, libraries, PATH_MAX);
    return !symlink(plugin, link) || error_at(err, link, 0, "%s", g_strerror(errno));
}

struct tally_file *workload_emulate(struct workload *workload, uint32_t samples, struct error *err)
{
    const struct elf_file *program = program_of(workload);
    const char *machine = program->header.e_machine == EM_X86_64 ? "x86_64" : "another processor";
    machine = program->header.e_machine == EM_AARCH64 ? "aarch64" : machine;
    g_autofree char *path = workspace_path(workload->workspace, "tally"), *libraries = library_path(workload);
    g_autoptr(TallyFile) file = tally_file_new(path, workload->binaries, samples, err);
    if (!file || !describe_qemu(file->tally, workload->workspace, machine, err))
        return NULL;
    struct tally *tally = file->tally;
    if (elf_file_is_library(program)) /* Any program may load it. */
        g_strlcpy(tally->folder, "/", PATH_MAX);
    if (workload->paths)
        g_snprintf(tally->written, PATH_MAX, "%s/" WRITTEN, workload->workspace->folder);
    if (workload->uncounted)
        g_strlcat(tally->plugin, ",count=off", PATH_MAX);
    const char *words[] = {tally->qemu, "-seed", "1", "-L", tally->libraries, "-plugin", tally->plugin};
    g_autoptr(GString) starter = g_string_new("exec");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        shell_append(starter, words[i]);
    if (*libraries)
        shell_append(g_string_append(starter, " -E"), libraries);
    bool ok = run_all(workload, starter, (struct instruction_source){tally, -1}, err);
    workload->statuses = tally->statuses;
    unlink(path);
    return ok ? g_steal_pointer(&file) : NULL;
}
