#include "callgraph/compiler/link_command.h"

#include <stdlib.h>
#include <string.h>

/* Long options may have one dash or two, and their value may follow "=". */
static const char with_value[] =
    "o output T script dT default-script mllvm plugin plugin-opt icf z m h soname e entry u undefined L "
    "library-path l library R rpath rpath-link dynamic-linker Map version-script dynamic-list defsym wrap "
    "export-dynamic-symbol exclude-libs init fini sysroot b format y f F";

struct option {
    char name[32];     /* without dashes; empty for an input */
    const char *value; /* "" if it has none */
    unsigned length;   /* in words */
};

static struct option option_at(char *const *words)
{
    struct option option = {.value = "", .length = 1};
    if (**words != '-')
        return option;
    const char *name = *words + 1 + ((*words)[1] == '-'), *equals = strchr(name, '=');
    g_strlcpy(option.name, name, MIN(sizeof option.name, strcspn(name, "=") + 1));
    if (equals)
        option.value = equals + 1;
    else if (words[1] && word_in(option.name, with_value))
        option.value = words[option.length++];
    return option;
}

static unsigned effect_of(const struct option *option)
{
    if (word_in(option->name, "s strip-all S strip-debug"))
        return LINK_STRIPS;
    return g_str_equal(option->name, "icf") && !g_str_equal(option->value, "none") ? LINK_FOLDS : 0;
}

unsigned link_argument_length(char *const *words, unsigned *effect)
{
    struct option option = option_at(words);
    *effect = effect_of(&option);
    return option.length;
}

static void read_lto_option(struct link_command *command, const struct option *option)
{
    bool for_plugin = g_str_equal(option->name, "plugin-opt");
    const char *level = for_plugin ? word_after(option->value, "O") : word_after(option->name, "lto-O");
    if (level && g_ascii_isdigit(*level))
        command->lto_level = *level;
    if (g_str_equal(option->name, "mllvm") || (for_plugin && *option->value == '-'))
        g_ptr_array_add(command->llvm_options, (char *)option->value);
    /* clang names the processor in every link that it knows to have LTO. */
    command->told_of_lto |= for_plugin && word_in(option->value, "mcpu=* thinlto");
}

static void read_option(struct link_command *command, const struct option *option)
{
    const char *name = option->name;
    if (word_in(name, "o output"))
        command->output = option->value;
    else if (word_in(name, "gc-sections no-gc-sections"))
        command->gc_sections = *name == 'g';
    else if (word_in(name, "E export-dynamic no-export-dynamic"))
        command->exports_all = *name != 'n';
    else if (g_str_equal(name, "icf"))
        command->folds = effect_of(option);
    else if (word_in(name, "T* script dT default-script") &&
             !word_in(name, "Ttext* Tdata Tbss Trodata* Tldata*"))
        command->takes_a_script = false;
    else
        read_lto_option(command, option);
    command->strips |= effect_of(option) == LINK_STRIPS;
}

/* `ld` is often a link to one of the others. */
static bool knows_insert(const char *linker)
{
    g_autofree char *real = realpath(linker, NULL), *name = g_path_get_basename(real ? real : linker);
    return !strstr(name, "gold") && !strstr(name, "mold") && !strstr(name, "wild");
}

struct link_command *link_command_read(char *const *words, const char *directory)
{
    struct link_command *command = g_new(struct link_command, 1);
    *command = (struct link_command){.words = words_expand(words, directory),
                                     .output = "a.out",
                                     .lto_level = '2',
                                     .llvm_options = g_ptr_array_new(),
                                     .takes_a_script = knows_insert(*words)};
    bool shared = false;
    for (char **word = command->words + (*command->words != NULL); *word;) {
        struct option option = option_at(word);
        read_option(command, &option);
        shared |= word_in(option.name, "shared Bshareable");
        word += option.length;
    }
    command->exports_all |= shared;
    return command;
}

void link_command_free(struct link_command *command)
{
    if (!command)
        return;
    g_strfreev(command->words);
    g_ptr_array_unref(command->llvm_options);
    g_free(command);
}

/* The value of an option such as -L, which may be joined to its letter. NULL for another option. */
static const char *value_of(const char *word, const struct option *option, const char *names)
{
    if (word_in(option->name, names))
        return option->value;
    return *word == '-' && word[1] == *names ? word + 2 : NULL;
}

static void add_library(GPtrArray *paths, const GPtrArray *folders, const char *name)
{
    for (guint i = 0; i < folders->len; i++) {
        const char *folder = folders->pdata[i];
        if (*name == ':') {
            g_ptr_array_add(paths, g_build_filename(folder, name + 1, NULL));
        } else {
            g_ptr_array_add(paths, g_strdup_printf("%s/lib%s.a", folder, name));
            g_ptr_array_add(paths, g_strdup_printf("%s/lib%s.so", folder, name));
        }
    }
}

GPtrArray *link_command_inputs(const struct link_command *command, const char *directory)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free), libraries = g_ptr_array_new();
    for (char **word = command->words + (*command->words != NULL); *word;) {
        struct option option = option_at(word);
        const char *folder = value_of(*word, &option, "L library-path"),
                   *library = value_of(*word, &option, "l library"),
                   *file = **word == '-' ? value_of(*word, &option, "T script version-script dynamic-list")
                                         : *word;
        if (folder)
            g_ptr_array_add(folders, g_canonicalize_filename(folder, directory));
        else if (library)
            g_ptr_array_add(libraries, (char *)library);
        else if (file)
            g_ptr_array_add(paths, g_canonicalize_filename(file, directory));
        word += option.length;
    }
    for (guint i = 0; i < libraries->len; i++)
        add_library(paths, folders, libraries->pdata[i]);
    return paths;
}

/* The other jobs are those of clang itself, the assembler and objcopy. */
static bool runs_linker(char *const *job)
{
    g_autofree char *name = *job ? g_path_get_basename(*job) : NULL;
    return name && strstr(name, "ld") && !word_in(job[1], "-cc1*");
}

struct link_command *link_command_of_jobs(const char *text, const char *directory)
{
    g_autoptr(GPtrArray) jobs = words_of_jobs(text);
    for (guint i = jobs->len; i-- > 0;)
        if (runs_linker(jobs->pdata[i]))
            return link_command_read(jobs->pdata[i], directory);
    return NULL;
}
