/*
 * All that `record` and `tune --run` need to know of one kind of compiler, as a table of data and callbacks.
 * cli/backends/ has a table for each. A callback that is marked optional may be NULL.
 */
#ifndef CLI_RECORD_TOOLCHAIN_H
#define CLI_RECORD_TOOLCHAIN_H

#include "callgraph/support/error.h"

struct build_job;
struct compile_note;
struct notes;
struct profile;
struct remarks;
struct workspace;

struct toolchain {
    /* The mode of inlinesim-launcher that understands this compiler's commands. */
    const char *launcher_mode;

    /* Whether a build command, run in the folder `sources`, uses this toolchain. */
    bool (*recognises_build)(const char *command, const char *sources);

    /* A study does not name its toolchain, which is known by how its `compiler_version` starts. */
    const char *version_prefix;

    /* Sets the workspace's compilers from the user's environment. */
    bool (*find_compilers)(struct workspace *workspace, struct error *err);

    /*
     * A small source file, and the options that compile it to textual IR, to test the importer with. It
     * should have what LLVM's releases spell differently: pointer attributes, lifetimes and real constants.
     */
    const char *sample_source, *emit_ir_options;

    /* Whether the call stacks of its programs are reliable enough to make contexts from. */
    bool has_call_stacks;

    /* Whether prepare_build() can make a training build for the native recorder. */
    bool can_instrument;

    /* The flags that every compile needs to record a profile for a target triple. To be freed. */
    GStrv (*recording_flags)(const char *target);

    /* The flags that every compile needs to use a profile that was recorded elsewhere. To be freed. */
    GStrv (*profile_flags)(const struct profile *profile);

    /* Writes the shims and flag files for a build, and changes `environment` so that the build uses them. */
    bool (*prepare_build)(const struct workspace *workspace, const struct build_job *job, GStrv *environment,
                          struct error *err);

    /*
     * Fails unless the last build compiled the binary `name` with inlinesim's flags. `commands` has the
     * command lines that are recorded in the binary.
     */
    bool (*check_binary)(const struct workspace *workspace, const char *name, const GPtrArray *commands,
                         struct error *err);

    /* Fills the `compiles` and `links` of empty notes with the commands that made their binaries. */
    void (*read_notes)(struct notes *notes);

    /* Optional. Fails, with the cause, for a build that inlinesim cannot simulate. */
    bool (*check_build)(const struct notes *notes, struct error *err);

    /*
     * Optional. Fails if a training build would give a wrong profile. It may also replace `flags`, which came
     * from recording_flags(), with what the build has turned out to need.
     */
    bool (*check_training_build)(const struct notes *notes, GStrv *flags, struct error *err);

    /*
     * Optional. If a link ran a linker that had no shim, this arranges for one and gives true. The build must
     * then be made again.
     */
    bool (*intercept_missed_linker)(struct workspace *workspace, const struct notes *notes);

    /* Optional. Whether the user's own flags add a unique suffix to the names of static functions. */
    bool (*has_unique_names)(const struct notes *notes);

    /*
     * Optional. A digest of the build's commands and of all that they read, to be freed; NULL if those are
     * not all known. Without one, a `record` that was stopped cannot reuse its training build.
     */
    char *(*fingerprint)(const struct notes *notes);

    /* The names of the sources or crates in a compile, after which its modules are named. To be freed. */
    GStrv (*source_names)(const struct compile_note *compile);

    /* The options that describe the build as a whole, as --llvm takes them. To be freed. */
    GStrv (*describe_build)(const struct notes *notes);

    /* Adds the remarks of both inliners. `log` is the path of the build's own output. */
    bool (*load_remarks)(const struct notes *notes, const char *log, struct remarks *remarks,
                         struct error *err);
};

#endif
