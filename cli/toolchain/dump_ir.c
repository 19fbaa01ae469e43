#include "cli/toolchain/dump_ir.h"

#include "callgraph/compiler/compile_commands.h"
#include "callgraph/compiler/ir_file.h"
#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/guard.h"
#include "cli/toolchain/release.h"
#include "cli/toolchain/tools.h"

#include <string.h>

struct job {
    const struct compile_command *command;
    const char *clang;
    char *folder;
    GPtrArray *dropped; /* the options that clang refused; the command owns them */
    char *failure;      /* NULL if it left a dump */
};
DEFINE_ARRAY(JobArray, struct job);

static void clear_job(void *data)
{
    struct job *job = data;
    g_free(job->folder);
    g_ptr_array_unref(job->dropped);
    g_free(job->failure);
}

static void add_words(GStrvBuilder *builder, const char *const *words)
{
    for (; *words; words++)
        g_strv_builder_add(builder, *words);
}

/* The build's own compiler if that is a clang which can dump IR, or else ours. To be freed. */
static char *clang_for(const struct compile_command *command)
{
    struct error ignored;
    g_autofree char *name = g_path_get_basename(command->compiler);
    g_autofree char *own = strchr(command->compiler, '/')
                               ? g_canonicalize_filename(command->compiler, command->directory)
                               : g_strdup(command->compiler);
    bool may_be_clang = g_regex_match_simple("clang|^(cc|c\\+\\+)$", name, G_REGEX_RAW, 0);
    g_autoptr(Compiler) compiler =
        may_be_clang && !release_chosen() ? compiler_find("CC", own, &ignored) : NULL;
    if (compiler && compiler->release >= OLDEST_LLVM)
        return g_steal_pointer(&compiler->path);
    const char *number = may_be_clang ? strrchr(name, '-') : NULL;
    return release_tool(command->cxx ? "clang++" : "clang",
                        number ? (uint32_t)g_ascii_strtoull(number + 1, NULL, 10) : 0);
}

static GStrv command_line(const struct job *job, const char *profile)
{
    const struct compile_command *command = job->command;
    g_autofree char *use = g_strconcat("-fprofile-sample-use=", profile, NULL);
    g_autofree char *dump = g_strconcat("-ir-dump-directory=", job->folder, NULL);
    g_autofree char *object = g_strconcat(job->folder, ".o", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    /* The source's path must stay as it was typed: the names of statics hold a hash of it. */
    add_words(words, (const char *const[]){"env", "-C", command->directory, NULL});
    add_words(words, (const char *const *)command->environment);
    add_words(words, (const char *const[]){job->clang, "-O2", NULL});
    if (command->target)
        add_words(words, (const char *const[]){"-target", command->target, NULL});
    if (!clang_command_last(command->arguments, "-g -g1 -g2 -g3 -gline-tables-only -gdwarf* -ggdb*"))
        g_strv_builder_add(words, "-gline-tables-only");
    for (char **option = command->options; *option; option++)
        if (!g_ptr_array_find(job->dropped, *option, NULL))
            g_strv_builder_add(words, *option);
    add_words(words, (const char *const[]){use, "-mllvm", "-print-before=sample-profile", "-mllvm", dump,
                                           "-w", "-fno-color-diagnostics", "-fmessage-length=0",
                                           "-fno-crash-diagnostics", "-c", "-emit-llvm", "-o", object, NULL});
    return g_strv_builder_end(words);
}

/* Whether clang's driver has refused this option. Its messages quote it whole, or as a name and a value. */
static bool is_refused(const char *option, const char *messages)
{
    const char *equals = strchr(option, '=');
    g_autofree char *unknown = g_strdup_printf("unknown argument: '%s'", option);
    g_autofree char *misspelt = g_strdup_printf("unknown argument '%s'", option);
    g_autofree char *foreign = g_strdup_printf("unsupported option '%s'", option);
    g_autofree char *value = equals ? g_strdup_printf("unsupported argument '%s' to option '%.*s'",
                                                      equals + 1, (int)(equals + 1 - option), option)
                                    : g_strdup(unknown);
    return strstr(messages, unknown) || strstr(messages, misspelt) || strstr(messages, foreign) ||
           strstr(messages, value);
}

static bool drop_refused(struct job *job, const char *messages)
{
    guint before = job->dropped->len;
    for (char **option = job->command->options; *option; option++)
        if (is_refused(*option, messages) && !g_ptr_array_find(job->dropped, *option, NULL))
            g_ptr_array_add(job->dropped, *option);
    return job->dropped->len > before;
}

static void compile(struct job *job, const char *profile)
{
    struct error cause;
    bool compiled = false;
    do {
        g_auto(GStrv) argv = command_line(job, profile);
        g_autoptr(GBytes) output = run_program((const char *const *)argv, &cause);
        compiled = output;
    } while (!compiled && drop_refused(job, cause.message));
    if (!compiled)
        job->failure = g_strdup_printf("%s could not compile it:\n%s", job->clang, cause.message);
    else if (!g_file_test(job->folder, G_FILE_TEST_IS_DIR))
        job->failure = g_strdup(
            "clang ran no sample loader on it; configure a build with optimisation, such as Release");
}

static void warn_of_dropped(const JobArray *jobs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint j = 0; j < jobs->len; j++) {
        const GPtrArray *dropped = jobs->at[j].dropped;
        for (guint i = 0; i < dropped->len; i++)
            if (g_hash_table_add(seen, dropped->pdata[i]))
                g_string_append_printf(list, " %s", (const char *)dropped->pdata[i]);
    }
    if (list->len)
        warn("left out the options that clang does not take:%s", list->str);
}

/* A few files that fail are skipped with a warning. If most fail, the whole import does. */
static bool collect(const JobArray *jobs, GPtrArray *folders, struct error *err)
{
    const struct job *first = NULL;
    guint failed = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = &jobs->at[i];
        first = first || !job->failure ? first : job;
        failed += job->failure != NULL;
        if (!job->failure)
            g_ptr_array_add(folders, g_strdup(job->folder));
    }
    warn_of_dropped(jobs);
    if (first && 2 * failed > jobs->len)
        return error_at(err, first->command->file, 0, "%s", first->failure);
    if (first)
        warn("skipped %u of %u files, such as %s: %s", failed, jobs->len, first->command->file,
             first->failure);
    return true;
}

bool dump_ir(const char *path, GBytes *database, const char *scratch, GPtrArray *folders,
             enum known *function_sections, struct error *err)
{
    static const char stub[] = "f:1:1\n 1: 1\n"; /* The loader's input is the same for any profile. */
    g_autoptr(CompileCommandArray) commands =
        compile_commands_parse(path, g_bytes_get_data(database, NULL), g_bytes_get_size(database), err);
    g_autofree char *profile = g_build_filename(scratch, "stub.prof", NULL);
    if (!commands || !file_write(profile, stub, strlen(stub), err))
        return false;
    g_autoptr(GHashTable) clangs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(JobArray) jobs = array_new_owning(JobArray, clear_job);
    *function_sections = *function_sections == UNKNOWN ? KNOWN_NO : *function_sections;
    for (guint i = 0; i < commands->len; i++) {
        const struct compile_command *command = &commands->at[i];
        guard_input(command->file);
        if (clang_command_flag(command->arguments, "function-sections"))
            *function_sections = KNOWN_YES;
        if (!g_hash_table_contains(clangs, command->compiler))
            g_hash_table_insert(clangs, command->compiler, clang_for(command));
        struct job job = {command, g_hash_table_lookup(clangs, command->compiler),
                          g_strdup_printf("%s/%u-%u", scratch, g_str_hash(path), i), g_ptr_array_new(), NULL};
        array_push(jobs, job);
    }
#pragma omp parallel for schedule(dynamic)
    for (guint i = 0; i < jobs->len; i++)
        compile(&jobs->at[i], profile);
    return collect(jobs, folders, err);
}
