/*
 * Builds of Rust, with Cargo or with rustc alone. $RUSTC names a shim, and the launcher runs each optimised
 * crate through the same kind of wrapper script that a result has, which adds the flags. rustc records no
 * command in its objects, so the notes of every library crate are taken to belong to the program.
 */
#include "cli/backends/backends.h"

#include "callgraph/compiler/ir_file.h"
#include "callgraph/compiler/rustc_command.h"
#include "callgraph/elf/file.h"
#include "callgraph/program/remarks.h"
#include "cli/notes/note_folders.h"
#include "cli/toolchain/shell.h"
#include "launcher/layout.h"
#include "notebooks-export/builds/cargo_files.h"
#include "sim/study/sources.h"
#include "sim/study/study_flags.h"

#include <string.h>

static bool recognises_build(const char *command, const char *sources)
{
    g_autofree char *manifest = g_build_filename(sources, "Cargo.toml", NULL);
    if (g_regex_match_simple("\\b(cargo|rustc|RUSTC)\\b", command, G_REGEX_RAW, 0))
        return true;
    return g_file_test(manifest, G_FILE_TEST_EXISTS) &&
           !g_regex_match_simple("\\b(cmake|meson|configure|CC|CXX)\\b", command, G_REGEX_RAW, 0);
}

static struct compiler *find_rustc(const char *name, struct error *err)
{
    g_autoptr(Compiler) compiler = g_new(struct compiler, 1);
    *compiler = (struct compiler){
        .name = g_strdup(name), .path = tool_find(name, "rustup", err), .lacks_llvm_tools = true};
    compiler->command = g_strdupv((char *[]){compiler->path, NULL});
    g_autofree char *text = compiler->path ? compiler_ask(compiler, NULL, "-vV", err) : NULL;
    if (!text)
        return NULL;
    g_autofree char *release = regex_capture(text, "^LLVM version: (\\d+)");
    compiler->version = g_strndup(text, strcspn(text, "\n"));
    compiler->target = regex_capture(text, "^host: (\\S+)");
    compiler->release = release ? (unsigned)g_ascii_strtoull(release, NULL, 10) : 0;
    if (compiler->target && compiler->release >= OLDEST_LLVM)
        return g_steal_pointer(&compiler);
    error_format(err, NULL, 0,
                 "%s is too old: inlinesim needs one with LLVM %d or later, as Rust has since 1.82",
                 compiler->version, OLDEST_LLVM);
    return NULL;
}

static bool find_compilers(struct workspace *workspace, struct error *err)
{
    const char *rustc = g_environ_getenv(workspace->environment, "RUSTC");
    workspace->cc = find_rustc(rustc && *rustc ? rustc : "rustc", err);
    return workspace->cc != NULL;
}

static GStrv recording_flags(const char *target G_GNUC_UNUSED)
{
    return study_rust_flags(NULL);
}

static bool write_wrapper(const struct workspace *workspace, const struct build_job *job, struct error *err)
{
    g_autofree char *body = rustc_wrapper_body(&(struct rustc_flags){job->flags, .profile = job->profile});
    return workspace_write_script(workspace, RUSTC_WRAPPER, body, err);
}

static bool prepare_build(const struct workspace *workspace, const struct build_job *job, GStrv *environment,
                          struct error *err)
{
    g_autofree char *first = g_strconcat(workspace->folder, "/bin:", NULL),
                    *flags = g_strdup_printf(" @%s/" WORK_RUST_FLAGS, workspace->folder);
    /* A cache such as sccache would leave no dumps. */
    *environment =
        g_environ_setenv(environment_extend(*environment, "PATH", first, ""), "RUSTC_WRAPPER", "", TRUE);
    /* Cargo hashes this wrapper's path, even an empty one, into the name of every function. */
    *environment = g_environ_unsetenv(*environment, "RUSTC_WORKSPACE_WRAPPER");
    /* Setting $RUSTFLAGS anew would replace the flags in Cargo's configuration. */
    if (g_environ_getenv(*environment, "RUSTFLAGS"))
        *environment = environment_extend(*environment, "RUSTFLAGS", "", flags);
    g_autoptr(GString) wrapper = g_string_new("exec");
    g_autofree char *path = g_build_filename(job->kind == JOB_RESULT ? job->result_folder : workspace->folder,
                                             RUSTC_WRAPPER, NULL);
    shell_append(wrapper, path);
    return (job->kind == JOB_RESULT || write_wrapper(workspace, job, err)) &&
           workspace_write(workspace, WORK_RUST_FLAGS, "-Cstrip=none\n", err) &&
           workspace_write_script(workspace, WORK_RUST_WRAPPER, g_string_append(wrapper, " \"$@\"")->str,
                                  err) &&
           workspace_intercept(workspace, workspace->cc, "RUSTC", environment, err);
}

static bool check_binary(const struct workspace *workspace, const char *name G_GNUC_UNUSED,
                         const GPtrArray *commands G_GNUC_UNUSED, struct error *err)
{
    g_autoptr(GPtrArray) crates = note_folders(workspace, "crate");
    return crates->len ||
           error_set(err, "the build optimised no crate; it must be a release build, from nothing, as in "
                          "'cargo build --release --target-dir \"$INLINESIM_BUILD\"'");
}

static bool is_program(char *const *command)
{
    const char *type = rustc_option(command, "--crate-type");
    return !type || g_str_equal(type, "bin");
}

/*
 * Whether a command linked the program with this digest. Cargo links it under a longer name and then copies
 * it, so the bytes are compared. A command that is not Cargo's is assumed to match.
 */
static bool links_program(char *const *command, const char *digest)
{
    g_autofree char *path = rustc_option(command, "extra-filename") ? rustc_output(command, "") : NULL;
    g_autofree char *own = path ? file_digest(path) : NULL;
    return !path || !g_strcmp0(own, digest);
}

/* The folders have random names, so they are sorted by -Cmetadata, which is the same in every build. */
static int by_metadata(const void *left, const void *right)
{
    g_auto(GStrv) a = note_read(*(char *const *)left, NOTE_ARGUMENTS, '\0'),
                  b = note_read(*(char *const *)right, NOTE_ARGUMENTS, '\0');
    return g_strcmp0(rustc_option(a, "metadata"), rustc_option(b, "metadata"));
}

static void read_notes(struct notes *notes)
{
    g_autoptr(GPtrArray) all = note_folders(notes->workspace, "crate");
    g_autofree char *digest = file_digest(((const struct elf_file *)notes->binaries->pdata[0])->path);
    g_ptr_array_sort(all, by_metadata);
    for (guint i = 0; i < all->len; i++) {
        g_auto(GStrv) command = note_read(all->pdata[i], NOTE_ARGUMENTS, '\0');
        if (is_program(command) && !links_program(command, digest))
            continue;
        if (is_program(command) && !notes->links->folder)
            notes->links->folder = g_strdup(all->pdata[i]);
        struct compile_note compile = {.folder = g_strdup(all->pdata[i])};
        g_ptr_array_add(notes->compiles, g_memdup2(&compile, sizeof compile));
    }
}

static GStrv source_names(const struct compile_note *compile)
{
    g_auto(GStrv) command = note_read(compile->folder, NOTE_ARGUMENTS, '\0');
    return g_strdupv((char *[]){(char *)rustc_option(command, "--crate-name"), NULL});
}

/* Without -Clto, rustc runs ThinLTO among the codegen units of each crate, unless there is only one. */
static const char *lto_option(char *const *command)
{
    const char *lto = rustc_option(command, "lto");
    if (!lto)
        return g_strcmp0(rustc_option(command, "codegen-units"), "1") ? "-flto=thin" : "-Clto=off";
    if (g_str_equal(lto, "thin"))
        return "-Clto=thin";
    return word_in(lto, "off n no false") ? "-Clto=off" : "-Clto=fat";
}

static GStrv describe_build(const struct notes *notes)
{
    const struct compile_note *first = notes->compiles->len ? notes->compiles->pdata[0] : NULL;
    const char *folder = notes->links->folder || !first ? notes->links->folder : first->folder;
    g_auto(GStrv) command = note_read(folder, NOTE_ARGUMENTS, '\0');
    const char *level = rustc_option(command, "opt-level");
    g_autofree char *option = g_strconcat("-O", level ? level : "3", NULL);
    return g_strdupv((char *[]){option, (char *)lto_option(command), "--gc-sections", NULL});
}

static bool load_step(struct remarks *remarks, const char *note, const char *pattern, bool at_link,
                      struct error *err)
{
    g_autoptr(GPtrArray) paths = note_files(note, pattern);
    guint first = remarks->all->len;
    bool ok = true;
    for (guint i = 0; ok && i < paths->len; i++)
        ok = remarks_load(remarks, paths->pdata[i], err);
    remarks_set_step(remarks, first, at_link);
    return ok;
}

static bool load_remarks(const struct notes *notes, const char *log G_GNUC_UNUSED, struct remarks *remarks,
                         struct error *err)
{
    bool ok = true;
    for (guint i = 0; ok && i < notes->compiles->len; i++) {
        const char *note = ((const struct compile_note *)notes->compiles->pdata[i])->folder;
        ok = load_step(remarks, note, NOTE_REMARKS "/*.opt.opt.yaml", false, err) &&
             load_step(remarks, note, NOTE_REMARKS "/*lto.opt.yaml", true, err) &&
             load_step(remarks, note, NOTE_MESSAGES, true, err);
    }
    return ok;
}

const struct toolchain toolchain_rustc = {
    .launcher_mode = "rustc",
    .recognises_build = recognises_build,
    .version_prefix = "rustc",
    .find_compilers = find_compilers,
    .sample_source = "#[no_mangle] pub fn f(p: &f64) -> f64 { std::hint::black_box(*p) * 0.1 }\n",
    .emit_ir_options = "-O -g --crate-type=lib --emit=llvm-ir",
    /* Rust has no pseudo probes, and its precompiled code makes tail calls, which would break the stacks. */
    .has_call_stacks = false,
    .recording_flags = recording_flags,
    .profile_flags = study_rust_flags,
    .prepare_build = prepare_build,
    .check_binary = check_binary,
    .read_notes = read_notes,
    .source_names = source_names,
    .describe_build = describe_build,
    .load_remarks = load_remarks,
};
