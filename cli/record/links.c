#include "cli/record/links.h"

#include "callgraph/elf/linking.h"

static bool compiles(char *const *command, const char *source)
{
    for (; *command; command++) {
        g_autofree char *word = g_strcompress(*command);
        if (g_str_equal(word, source))
            return true;
    }
    return false;
}

/*
 * Two sources may have one name, but the modules are in the order of their commands. So the search goes on
 * from `next`. A module that no command names is taken for the program's.
 */
static guint find_binary(const struct notes *notes, const char *source, guint *next)
{
    for (guint i = *next; i < notes->commands->len; i++) {
        if (compiles(notes->commands->pdata[i], source)) {
            *next = i + 1;
            return GPOINTER_TO_UINT(g_hash_table_lookup(notes->binary_of, notes->commands->pdata[i]));
        }
    }
    return 0;
}

/* A version script, or a program's own link, keeps to itself names that the source left visible. */
static void hide_unexported(struct program *program, const struct module *module, GHashTable *exports)
{
    for (uint32_t f = module->functions.first; f < span_end(module->functions); f++) {
        struct function *function = &program->functions[f];
        if (function->linkage == LINKAGE_EXTERNAL && !g_hash_table_contains(exports, function->name))
            function->flags |= FUNCTION_HIDDEN;
    }
}

void links_describe(struct program *program, const struct notes *notes, const GPtrArray *binaries,
                    char *const *names)
{
    if (binaries->len == 1)
        return;
    g_autoptr(GPtrArray) exports = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint b = 0; b < binaries->len; b++)
        g_ptr_array_add(exports, elf_file_exports(binaries->pdata[b]));
    for (guint m = 0, next = 0; m < program->module_count; m++) {
        guint b = find_binary(notes, program->modules[m].name, &next);
        program->modules[m].binary = program_text(program, names[b]);
        hide_unexported(program, &program->modules[m], exports->pdata[b]);
    }
}
