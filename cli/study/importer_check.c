#include "cli/study/importer_check.h"

#include "callgraph/compiler/ir_file.h"
#include "cli/sampling/tool_check.h"
#include "cli/toolchain/import.h"
#include "cli/toolchain/release.h"
#include "cli/toolchain/shell.h"

#include <string.h>

/* An importer is sure to read its own release and older ones, and often reads a newer one. */
bool importer_check(const struct workspace *workspace, struct error *err)
{
    const struct compiler *cc = workspace->cc;
    g_autoptr(Uint32Array) importers = release_candidates(cc->release, err);
    if (!importers || importers->at[importers->len - 1] >= cc->release)
        return importers;
    g_autoptr(GString) command = g_string_new(NULL);
    shell_append_words(command, cc->command);
    g_string_append_printf(command, " %s %s/sample -o %s/sample.ll", workspace->toolchain->emit_ir_options,
                           workspace->folder, workspace->folder);
    if (!workspace_write(workspace, "sample", workspace->toolchain->sample_source, err) ||
        !tool_check(command->str, workspace->sources, "the compiler cannot write IR", err))
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, workspace_path(workspace, "sample.ll"));
    struct error cause = {0};
    program_free(import_program(paths, &cause));
    return !strstr(cause.message, IR_UNREADABLE) ||
           error_set(err, "no importer here can read the IR of %s; " IR_READER_REMEDY, cc->version,
                     cc->release);
}
