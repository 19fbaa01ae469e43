#include "cli/notes/module_facts.h"

#include "callgraph/elf/linking.h"
#include "cli/notes/build_kind.h"
#include "cli/notes/llvm_options.h"
#include "cli/notes/project_paths.h"
#include "launcher/layout.h"

#include <string.h>

static void add_candidate(GHashTable *candidates, const char *name, struct compile_note *compile)
{
    if (!g_hash_table_contains(candidates, name))
        g_hash_table_insert(candidates, g_strdup(name), g_queue_new());
    g_queue_push_tail(g_hash_table_lookup(candidates, name), compile);
}

/* Maps the name of a source or a crate to a queue of the compiles that dumped IR under that name. */
static GHashTable *list_candidates(const struct notes *notes)
{
    GHashTable *candidates =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < notes->compiles->len; i++) {
        struct compile_note *compile = notes->compiles->pdata[i];
        g_autofree char *dumps = compile->folder ? g_build_filename(compile->folder, NOTE_DUMPS, NULL) : NULL;
        if (dumps && !g_file_test(dumps, G_FILE_TEST_IS_DIR))
            continue;
        g_auto(GStrv) names = notes->workspace->toolchain->source_names(compile);
        for (char **name = names; *name; name++)
            add_candidate(candidates, *name, compile);
    }
    return candidates;
}

/*
 * Several sources may have one name, but modules are in the order of their commands, so each takes the next
 * compile in the queue. A crate's modules, named "CRATE.SUFFIX", all belong to one compile.
 */
GPtrArray *module_notes(const struct program *program, const struct notes *notes)
{
    g_autoptr(GHashTable) candidates = list_candidates(notes);
    GPtrArray *found = g_ptr_array_new();
    for (const struct module *m = program->modules; m < program->modules + program->module_count; m++) {
        g_autofree char *name = g_strndup(m->name, m->rust ? strcspn(m->name, ".") : strlen(m->name));
        GQueue *queue = g_hash_table_lookup(candidates, name);
        g_ptr_array_add(found, queue ? (m->rust ? g_queue_peek_head : g_queue_pop_head)(queue) : NULL);
    }
    return found;
}

/* A function that is visible in the IR may still not be exported, as when a version script hides it. */
static void hide_unexported(struct program *program, const struct module *module, GHashTable *exports)
{
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        struct function *function = &program->functions[f];
        if (function->linkage == LINKAGE_EXTERNAL && !g_hash_table_contains(exports, function->name))
            function->flags |= FUNCTION_HIDDEN;
    }
}

/* The inliners have the same thresholds at -O1 as at -O2. */
static enum opt_level level_of(char letter)
{
    static const char letters[] = {
        [OPT_UNKNOWN] = '0', [OPT_O2] = '2', [OPT_O3] = '3', [OPT_OS] = 's', [OPT_OZ] = 'z', '\0'};
    const char *at = letter ? strchr(letters, letter) : NULL;
    return at ? (enum opt_level)(at - letters) : OPT_O2;
}

static void add_commands(struct program *program, struct module *module, const struct clang_command *compile,
                         const struct link_command *link)
{
    g_autofree char *options = llvm_options_of_compile(compile),
                    *link_options = compile->lto ? llvm_options_of_link(link) : NULL;
    module->opt_level = level_of(compile->level);
    module->link_level = compile->lto ? level_of(link->lto_level) : OPT_UNKNOWN;
    module->options = options ? program_text(program, options) : NULL;
    module->link_options = link_options ? program_text(program, link_options) : NULL;
    /* LTO drops unused functions even without -ffunction-sections and --gc-sections. */
    bool collected = compile->lto || (link->gc_sections && clang_command_flag(compile, "function-sections"));
    module->function_sections = collected ? KNOWN_YES : KNOWN_NO;
}

struct renaming {
    struct program *program;
    const struct workspace *workspace;
    const char *directory; /* of the module's compile */
    GHashTable *done;
};

/* In debug information, a relative name starts from the compile's folder or from one above it. */
static char *find_file(const char *directory, const char *name)
{
    g_autofree char *folder = g_strdup(directory);
    for (char *slash = strchr(folder, '\0'); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        g_autofree char *path =
            g_path_is_absolute(name) ? g_strdup(name) : g_strconcat(folder, "/", name, NULL);
        char *real = realpath(path, NULL);
        if (real)
            return real;
    }
    return NULL;
}

static void rename_file(struct renaming *renaming, const char **name)
{
    if (*name && !g_hash_table_contains(renaming->done, *name)) {
        enum file_origin origin = FILE_OF_PROJECT;
        g_autofree char *real = find_file(renaming->directory, *name);
        g_autofree char *path = real ? project_path(renaming->workspace, real, &origin) : NULL;
        g_hash_table_insert(renaming->done, (char *)*name,
                            (char *)(path ? program_text(renaming->program, path) : *name));
    }
    *name = *name ? g_hash_table_lookup(renaming->done, *name) : NULL;
}

static void rename_files(struct program *program, struct module *module, const struct workspace *workspace,
                         const struct compile_note *compile)
{
    g_auto(GStrv) noted = note_read(compile ? compile->folder : NULL, NOTE_ARGUMENTS, '\0');
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    struct renaming renaming = {program, workspace, *noted ? *noted : workspace->sources, done};
    if (!module->rust)
        rename_file(&renaming, &module->name);
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        struct function *function = &program->functions[f];
        for (uint32_t i = 0; i < function->call_count; i++)
            rename_file(&renaming, &function->calls[i].place.file);
        for (uint32_t i = 0; i < function->scope_count; i++)
            rename_file(&renaming, &function->scopes[i].place.file);
    }
}

void module_facts_add(struct program *program, const struct notes *notes, const GPtrArray *of_module,
                      char *const *binary_names)
{
    g_autoptr(GPtrArray) exports = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint b = 0; build_kind_exports(notes) && b < notes->binaries->len; b++)
        g_ptr_array_add(exports, elf_file_exports(notes->binaries->pdata[b]));
    for (uint32_t m = 0; m < program->module_count; m++) {
        struct module *module = &program->modules[m];
        const struct compile_note *compile = of_module->pdata[m];
        guint binary = compile ? compile->binary : 0;
        if (notes->binaries->len > 1)
            module->binary = program_text(program, binary_names[binary]);
        if (exports->len)
            hide_unexported(program, module, exports->pdata[binary]);
        if (compile && compile->command)
            add_commands(program, module, compile->command, notes->links[binary].command);
        else if (module->rust)
            module->function_sections = KNOWN_YES;
        rename_files(program, module, notes->workspace, compile);
    }
}
