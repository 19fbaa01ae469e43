/*
 * Builds of C and C++ with clang. inlinesim's flags are written to configuration files, which reach clang in
 * two ways, as build systems differ in what they respect: $CC and $CXX name shims that run the launcher, and
 * $CFLAGS and the like name the files with --config. A compile "bypasses" the launcher if the build names
 * clang by its path, and then gets only the variables' flags.
 */
#include "cli/backends/backends.h"

#include "callgraph/elf/file.h"
#include "cli/notes/build_kind.h"
#include "cli/notes/clang_notes.h"
#include "cli/notes/fingerprint.h"
#include "cli/sampling/tool_check.h"
#include "cli/toolchain/private_file.h"
#include "cli/toolchain/shell.h"
#include "launcher/layout.h"
#include "notebooks-export/builds/clang_files.h"
#include "sim/export/flags.h"
#include "sim/study/study_flags.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define TARGET_OPTIONS "-target --target=* --gcc-* --sysroot*"

static bool recognises_build(const char *command G_GNUC_UNUSED, const char *sources G_GNUC_UNUSED)
{
    return true;
}

/* If `variable` is not set, it is derived from `other`, so that CC=clang-19 gives CXX=clang++-19. */
static char *compiler_command(char **environment, const char *variable, const char *other, const char *from,
                              const char *to)
{
    const char *own = g_environ_getenv(environment, variable),
               *partner = g_environ_getenv(environment, other);
    if (own && *own)
        return g_strdup(own);
    const char *at = partner ? g_strrstr(partner, from) : NULL;
    if (at)
        return g_strdup_printf("%.*s%s%s", (int)(at - partner), partner, to, at + strlen(from));
    g_autofree char *numbered = g_find_program_in_path("clang-19"), *plain = g_find_program_in_path("clang");
    return g_strconcat(to, numbered || !plain ? "-19" : "", NULL);
}

static bool find_compilers(struct workspace *workspace, struct error *err)
{
    g_autofree char *cc = compiler_command(workspace->environment, "CC", "CXX", "clang++", "clang");
    g_autofree char *cxx = compiler_command(workspace->environment, "CXX", "CC", "clang", "clang++");
    workspace->environment = g_environ_setenv(workspace->environment, "CC", cc, TRUE);
    workspace->environment = g_environ_setenv(workspace->environment, "CXX", cxx, TRUE);
    if (!(workspace->cc = compiler_find("CC", cc, err)) || !(workspace->cxx = compiler_find("CXX", cxx, err)))
        return false;
    return workspace->cc->release == workspace->cxx->release ||
           error_set(err, "$CC is clang %u and $CXX is clang %u; they must be of one release",
                     workspace->cc->release, workspace->cxx->release);
}

static GStrv recording_flags(const char *target)
{
    return study_recording_flags(g_str_has_prefix(target, "x86_64"), true);
}

/* Plain `ld` depends on the target, so it gets a shim only after intercept_missed_linker() has found it. */
static bool write_linker_shims(const struct workspace *workspace, struct error *err)
{
    bool ok = workspace_empty(workspace, WORK_LINKERS, err);
    for (const char *const *each = (const char *const[]){"ld.lld", "ld.gold", "ld.mold", NULL}; ok && *each;
         each++) {
        g_autofree char *linker = compiler_linker(workspace->cc, NULL, *each),
                        *name = g_build_filename(WORK_LINKERS, *each, NULL);
        ok = !linker || workspace_write_shim(workspace, name, "linker", (char *[]){linker, NULL}, 0, err);
    }
    char *plain[] = {workspace->plain_linker, NULL};
    return ok && (!*plain || workspace_write_shim(workspace, WORK_LINKERS "/ld", "linker", plain, 0, err));
}

/* Meson takes the first llvm-ar on the PATH, and an older one cannot read the bitcode of LTO. */
static bool link_archiver(const struct workspace *workspace, struct error *err)
{
    struct error ignored;
    g_autofree char *archiver = compiler_tool(workspace->cc, "llvm-ar", "llvm", &ignored);
    g_autofree char *link = workspace_path(workspace, "bin/llvm-ar");
    return !archiver || !symlink(archiver, link) || error_at(err, link, 0, "%s", g_strerror(errno));
}

/*
 * The compiler's own folder goes last on the PATH, as CMake looks for llvm-ar there or beside the shim.
 * ccache and sccache must really compile, as a cache hit would leave no dumps or remarks.
 */
static GStrv set_variables(const struct workspace *workspace, const struct build_job *job, GStrv environment)
{
    g_autofree char *compile =
        g_strdup_printf(" --config=%s/" WORK_COMPILE_FLAGS " --config=%s/" WORK_BYPASS_FLAGS,
                        workspace->folder, workspace->folder);
    g_autofree char *link = g_strdup_printf(" --config=%s/" WORK_LINK_FLAGS, workspace->folder);
    g_autofree char *first = g_strconcat(workspace->folder, "/bin:", NULL);
    g_autofree char *tools = g_path_get_dirname(workspace->cc->path), *last = g_strconcat(":", tools, NULL);
    g_autofree char *linkers = g_strdup_printf(" -B%s/" WORK_LINKERS, workspace->folder);
    environment = environment_extend(environment, "CFLAGS", "", compile);
    environment = environment_extend(environment, "CXXFLAGS", "", compile);
    /* The compilers of other languages get $LDFLAGS too, and know -B but not --config. */
    environment = environment_extend(environment, "LDFLAGS", "", linkers);
    if (!job->links_with_cc)
        environment = environment_extend(environment, "LDFLAGS", "", link);
    environment = environment_extend(environment, "PATH", first, last);
    environment = g_environ_setenv(environment, "SCCACHE_RECACHE", "1", TRUE);
    return g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
}

/* A line of a configuration file that includes another such file. */
static char *include_line(const char *folder, const char *name)
{
    GString *line = g_string_new("@");
    flags_append_quoted(line, folder);
    g_string_append_printf(line, "/%s\n", name);
    return g_string_free(line, FALSE);
}

/* Lines of clang's configuration files. Only `last` overrides the build's own flags. */
struct job_flags {
    char *compile, *link;
    const char *last;
};

/* As in an exported result, the link is told of LTO, and both steps get the options of the whole build. */
static struct job_flags default_flags(const struct workspace *workspace, const struct build_job *job)
{
    g_autofree char *common = common_flags(job->flags),
                    *use = g_strdup_printf("-fprofile-sample-use=%s/%s\n", workspace->folder, job->profile);
    GString *compile = g_string_append(g_string_new(common), use), *link = g_string_new(NULL);
    if (job->lto) {
        g_string_printf(link, "%s\n%s", job->lto, use);
        for (char *const *option = job->llvm_options; *option; option++) {
            g_string_append_printf(compile, "-mllvm=%s\n", *option);
            g_string_append_printf(link, "-Xlinker -plugin-opt=%s\n", *option);
        }
    }
    return (struct job_flags){g_string_free(compile, FALSE), g_string_free(link, FALSE), ""};
}

/* The caller frees `compile` and `link`. */
static struct job_flags flags_of_job(const struct workspace *workspace, const struct build_job *job)
{
    /* Every recorder needs line tables. A sample's context also needs the frame of each caller. */
    static const char for_sampling[] = "-gline-tables-only\n-fno-omit-frame-pointer\n"
                                       "-mno-omit-leaf-frame-pointer\n-fno-optimize-sibling-calls\n";
    if (job->kind == JOB_TRAINING)
        return (struct job_flags){common_flags(job->flags), g_strdup(""),
                                  job->instrumenter ? "-gline-tables-only\n" : for_sampling};
    if (job->kind == JOB_DEFAULT)
        return default_flags(workspace, job);
    return (struct job_flags){include_line(job->result_folder, COMPILE_CONFIG),
                              include_line(job->result_folder, LINK_CONFIG), ""};
}

static bool write_flags(const struct workspace *workspace, const struct build_job *job, struct error *err)
{
    const struct job_flags flags = flags_of_job(workspace, job);
    g_autofree char *first = flags.compile, *link = flags.link;
    g_autoptr(GString) compile = g_string_new(first);
    bool dumps = job->kind == JOB_DEFAULT;
    /* A compile that bypasses the launcher gets the last flags from here, where its own can override them. */
    g_autofree char *tag = workspace_build_tag(workspace);
    g_string_append_printf(compile, "%s-frecord-command-line\n%s\n", flags.last, tag);
    if (dumps)
        g_string_append_printf(compile,
                               "-Rpass=inline\n-fno-caret-diagnostics\n-mllvm=-print-before=sample-profile\n"
                               "-mllvm=-ir-dump-directory=%s/" WORK_BYPASS_DUMPS "\n",
                               workspace->folder);
    g_autofree char *last = g_strconcat(flags.last, dumps ? "-fno-color-diagnostics\n" : "", NULL);
    g_autofree char *bypass = g_strdup_printf(
        "-Xclang -sys-header-deps -Xclang -header-include-file -Xclang %s/" WORK_BYPASS_HEADERS "\n",
        workspace->folder);
    return workspace_write(workspace, WORK_COMPILE_FLAGS, compile->str, err) &&
           workspace_write(workspace, WORK_BYPASS_FLAGS, dumps ? bypass : "", err) &&
           workspace_write(workspace, WORK_LINK_FLAGS, link, err) &&
           workspace_write(workspace, WORK_LAST_FLAGS, last, err);
}

/* The runtime needs the system's headers, so it gets those of the user's flags that say where they are. */
static bool prepare_instrumenting(const struct workspace *workspace, const char *instrumenter,
                                  struct error *err)
{
    g_autofree char *source = private_file("inlinesim-runtime.c", err),
                    *script = g_strdup_printf("exec %s \"$@\"", instrumenter);
    if (!source)
        return false;
    g_autoptr(GString) command = g_string_new(NULL);
    shell_append_words(command, workspace->cc->command + workspace->cc->prefix_words);
    for (const char *const *name = (const char *const[]){"CFLAGS", "CXXFLAGS", NULL}; *name; name++) {
        g_autoptr(ClangCommand) flags = study_variable_command(workspace->environment, *name);
        g_auto(GStrv) options = clang_command_select(flags, TARGET_OPTIONS, true);
        shell_append_words(command, options);
    }
    g_string_append_printf(
        command,
        " -std=gnu11 -D_GNU_SOURCE -DCOUNTS_PATH='\"%s/" WORK_COUNTS
        "\"' -O2 -g0 -fPIC -fno-stack-protector -fno-sanitize=all -w -S -emit-llvm -o %s/" WORK_RUNTIME
        " -x c",
        workspace->folder, workspace->folder);
    shell_append(command, source);
    return tool_check(command->str, workspace->sources,
                      "the compiler cannot build the native recorder's runtime", err) &&
           workspace_write_script(workspace, WORK_INSTRUMENTER, script, err);
}

static bool prepare_build(const struct workspace *workspace, const struct build_job *job, GStrv *environment,
                          struct error *err)
{
    *environment = set_variables(workspace, job, *environment);
    return link_archiver(workspace, err) && write_linker_shims(workspace, err) &&
           write_flags(workspace, job, err) &&
           (!job->instrumenter || prepare_instrumenting(workspace, job->instrumenter, err)) &&
           workspace_intercept(workspace, workspace->cxx, "CXX", environment, err) &&
           workspace_intercept(workspace, workspace->cc, "CC", environment, err);
}

static bool check_binary(const struct workspace *workspace, const char *name, const GPtrArray *commands,
                         struct error *err)
{
    g_autofree char *tag = workspace_build_tag(workspace);
    guint fresh = 0, older = 0;
    for (guint i = 0; tag && i < commands->len; i++) {
        fresh += strstr(commands->pdata[i], tag) != NULL;
        older += strstr(commands->pdata[i], BUILD_TAG) && !strstr(commands->pdata[i], tag);
    }
    if (older)
        return error_set(
            err,
            "%s holds objects of an earlier build, which had other flags; build in $INLINESIM_BUILD, "
            "and from nothing",
            name);
    return fresh ||
           error_set(err,
                     "no part of %s was compiled with inlinesim's flags: the build must use $CC and $CXX, or "
                     "$CFLAGS and $CXXFLAGS, and must reuse no older objects",
                     name);
}

static bool check_training_build(const struct notes *notes, GStrv *flags, struct error *err)
{
    /* The build's own flags may name another target than the compiler's. */
    const struct elf_file *program = notes->binaries->pdata[0];
    g_strfreev(*flags);
    *flags = study_recording_flags(program->header.e_machine == EM_X86_64, build_kind_allows_probes(notes));
    for (guint b = 0; b < notes->binaries->len; b++)
        if (notes->links[b].command->folds)
            return error_set(err,
                             "the link folds identical functions, which would share their samples, and "
                             "inlinesim cannot take --icf out of it; link with $CC or $CXX, and give the "
                             "option on that command");
    return true;
}

/* A link that bypassed the launcher may have run plain `ld`. This asks clang which one suits its objects. */
static bool intercept_missed_linker(struct workspace *workspace, const struct notes *notes)
{
    if (workspace->plain_linker)
        return false;
    for (guint i = 0; i < notes->compiles->len; i++) {
        const struct compile_note *compile = notes->compiles->pdata[i];
        if (notes->links[compile->binary].seen)
            continue;
        g_auto(GStrv) options = clang_command_select(compile->command, TARGET_OPTIONS, true);
        workspace->plain_linker = compiler_linker(workspace->cc, options, "ld");
        return workspace->plain_linker != NULL;
    }
    return false;
}

static bool has_unique_names(const struct notes *notes)
{
    return build_kind_has_flag(notes, "unique-internal-linkage-names");
}

static GStrv source_names(const struct compile_note *compile)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < compile->command->sources->len; i++)
        g_strv_builder_add(names, compile->command->sources->pdata[i]);
    return g_strv_builder_end(names);
}

static GStrv describe_build(const struct notes *notes)
{
    char *lto = (char *)build_kind_lto(notes);
    return g_strdupv(
        (char *[]){lto ? lto : "-fno-lto", build_kind_exports(notes) ? "-rdynamic" : NULL, NULL});
}

const struct toolchain toolchain_clang = {
    .launcher_mode = "clang",
    .recognises_build = recognises_build,
    .version_prefix = "",
    .find_compilers = find_compilers,
    .sample_source = "void use(int *); double f(const double *p) { int x; use(&x); return *p * 0.1; }\n",
    .emit_ir_options = "-O2 -g -S -emit-llvm -x c",
    .has_call_stacks = true,
    .can_instrument = true,
    .recording_flags = recording_flags,
    .profile_flags = study_profile_flags,
    .prepare_build = prepare_build,
    .check_binary = check_binary,
    .read_notes = clang_notes_read,
    .check_build = build_kind_check,
    .check_training_build = check_training_build,
    .intercept_missed_linker = intercept_missed_linker,
    .has_unique_names = has_unique_names,
    .fingerprint = notes_fingerprint,
    .source_names = source_names,
    .describe_build = describe_build,
    .load_remarks = clang_notes_load_remarks,
};
