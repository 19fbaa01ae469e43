#include "cli/record/workload.h"

#include "cli/process/supervisor.h"
#include "cli/record/hardware_counter.h"
#include "cli/sampling/qemu.h"
#include "cli/toolchain/private_file.h"
#include "recorder/tracer/lists.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/*
 * Files in the workspace. The script $INLINESIM_RUN lists its arguments in the first, and creates the second
 * unless its output is /dev/null.
 */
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
 * The start of the script $INLINESIM_RUN, up to the program's command. Where `paths` are wanted, it lists its
 * arguments and the targets of its output, and has the program traced. NULL on failure; to be freed.
 */
static char *script_start(const struct workload *workload, struct error *err)
{
    const char *folder = workload->workspace->folder;
    if (!workload->paths)
        return g_strdup("exec");
    g_autofree char *tracer = private_file("inlinesim-tracer", err),
                    *quoted = tracer ? g_shell_quote(tracer) : NULL;
    if (!tracer)
        return NULL;
    return g_strdup_printf(
        "[ /dev/stdout -ef /dev/null ] || : >%s/" OUTPUT_KEPT "\n"
        "for inlinesim_word in \"$@\" \"$(readlink /proc/$$/fd/1)\" \"$(readlink /proc/$$/fd/2)\"; do\n"
        "  printf '%%s\\0%%s\\0' \"$PWD\" \"$inlinesim_word\" >>%s/" ARGUMENTS "\n"
        "done\n"
        "exec %s %s",
        folder, folder, quoted, folder);
}

/* Reads a file of the workspace, and deletes it. NULL if there is none; to be freed. */
static char *take_file(const struct workspace *workspace, const char *name, size_t *size)
{
    g_autofree char *path = workspace_path(workspace, name);
    char *bytes = NULL;
    *size = 0;
    g_file_get_contents(path, &bytes, size, NULL);
    unlink(path);
    return bytes;
}

/*
 * Moves the texts of a file into `paths`, each after `folder` unless that is NULL. Gives whether the file
 * existed.
 */
static bool take_list(struct workload *workload, const char *name, const char *folder)
{
    size_t size = 0;
    g_autofree char *texts = take_file(workload->workspace, name, &size);
    for (size_t at = 0; at < size; at += strlen(texts + at) + 1) {
        if (folder)
            g_ptr_array_add(workload->paths, g_strdup(folder));
        g_ptr_array_add(workload->paths, g_strdup(texts + at));
    }
    return texts;
}

static void take_lists(struct workload *workload)
{
    enum { LAST_BIT = 63 };
    bool wrote = take_list(workload, TRACED_FILES, "/"), output_kept = take_list(workload, OUTPUT_KEPT, NULL);
    take_list(workload, ARGUMENTS, NULL);
    workload->discarded = !wrote && !output_kept;
    size_t size = 0;
    g_autofree char *statuses = take_file(workload->workspace, TRACED_STATUSES, &size);
    workload->traced = statuses;
    for (size_t i = 0; i < size; i++)
        workload->statuses |= (uint64_t)1 << MIN((uint8_t)statuses[i], LAST_BIT);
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

/* `starter` has the words of shell that go before the program's path, which is added here. */
static bool run_all(struct workload *workload, GString *starter, struct instruction_source source,
                    struct error *err)
{
    const struct workspace *workspace = workload->workspace;
    bool is_library = elf_file_is_library(program_of(workload));
    shell_append(starter, is_library ? "/bin/sh" : program_of(workload)->path);
    g_autofree char *start = script_start(workload, err);
    if (!start)
        return false;
    g_autofree char *script =
        g_strdup_printf(": >%s/started\n%s %s \"$@\"", workspace->folder, start, starter->str);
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
    g_autoptr(GString) starter = g_string_new(prefix);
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
    g_autofree char *plugin = qemu ? qemu_plugin(qemu, err) : NULL;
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
    const char *words[] = {tally->qemu, "-seed", "1", "-L", tally->libraries, "-plugin", tally->plugin};
    g_autoptr(GString) starter = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        shell_append(starter, words[i]);
    if (*libraries)
        shell_append(g_string_append(starter, " -E"), libraries);
    bool ok = run_all(workload, starter, (struct instruction_source){tally, -1}, err);
    unlink(path);
    return ok ? g_steal_pointer(&file) : NULL;
}
