#include "cli/record/crates.h"

#include "launcher/layout.h"
#include "notebooks-export/builds/cargo_files.h"

#include <glob.h>

bool crates_are_built(const char *command, const char *sources)
{
    g_autofree char *manifest = g_build_filename(sources, "Cargo.toml", NULL);
    if (g_regex_match_simple("\\b(cargo|rustc|RUSTC)\\b", command, G_REGEX_RAW, 0))
        return true;
    return g_file_test(manifest, G_FILE_TEST_EXISTS) &&
           !g_regex_match_simple("\\b(cmake|meson|configure|CC|CXX)\\b", command, G_REGEX_RAW, 0);
}

char *crates_write_wrapper(const struct workspace *workspace, char *const *flags, const char *profile,
                           struct error *err)
{
    g_autofree char *body = rustc_wrapper_body(&(struct rustc_flags){flags, .profile = profile});
    return workspace_write_script(workspace, RUSTC_WRAPPER, body, err)
               ? workspace_path(workspace, RUSTC_WRAPPER)
               : NULL;
}

bool crates_check(const struct workspace *workspace, struct error *err)
{
    g_autofree char *pattern = workspace_path(workspace, WORK_NOTES "/crate.*");
    glob_t notes = {0};
    bool any = !glob(pattern, 0, NULL, &notes);
    globfree(&notes);
    return any ||
           error_set(err, "the build optimised no crate; it must be a release build, from nothing, as in "
                          "'cargo build --release --target-dir \"$INLINESIM_BUILD\"'");
}
