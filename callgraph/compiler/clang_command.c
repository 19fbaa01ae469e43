/* The options follow clang's Options.td, with those of GCC that a compilation database may hold. */
#include "callgraph/compiler/clang_command.h"

#include <string.h>

#define OPTIONS_THAT_WRITE                                                                                   \
    "-o --output -MF -MT -MQ -MJ -serialize-diagnostics --serialize-diagnostics -dumpdir -dumpbase "         \
    "-dumpbase-ext -aux-info -dependency-file -dependency-dot -index-store-path -gen-cdb-fragment-path"

static const char with_value[] = OPTIONS_THAT_WRITE
    " -x --language -D -U -I -L -l -B -F -T -u -z -e -A -G -include --include -include-pch -imacros -isystem "
    "-isystem-after -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot -isysroot "
    "-imultilib -cxx-isystem -ivfsoverlay --sysroot -target -arch -rpath -resource-dir -working-directory "
    "--config --param -mllvm -Xlinker --for-linker -Xassembler -Xanalyzer -Xarch_* -Xcuda-* -Xopenmp-target* "
    "-Xoffload-linker* -Xclang -Xpreprocessor";

static const char queries[] = "-E -M -MM -fsyntax-only -### --version --help -print-* --print-* -dumpversion "
                              "-dumpfullversion -dumpmachine -dumpspecs --analyze";

/*
 * These options write to a path of their own, or ask for another kind of profiling. Any other output lands
 * beside the object, and so does no harm.
 */
static const char harmful[] =
    OPTIONS_THAT_WRITE " -- -o* --output=* -M* -Wp,-M* --write-dependencies --write-user-dependencies "
                       "-save-temps* --save-temps* -save-stats* --save-stats* -ftime-trace* "
                       "-fproc-stat-report* -foptimization-record* -fsave-optimization-record* "
                       "-fmodule-output* -fthin-link-bitcode* -fcrash-diagnostics* -coverage --coverage "
                       "-ftest-coverage -fcoverage-mapping -fprofile-arcs -fprofile-generate* "
                       "-fprofile-instr-generate* -fcs-profile-generate* -fprofile-use* -fprofile-instr-use* "
                       "-fauto-profile*";
static const char harmful_for_llvm[] = "ir-dump-directory* print-* info-output-file* pass-remarks-output*";

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_ARGUMENT(each, command)                                                                     \
    for (const struct clang_argument *each = (command)->arguments->at;                                       \
         (each) < (command)->arguments->at + (command)->arguments->len; (each)++)
// NOLINTEND(bugprone-macro-parentheses)

static struct clang_argument argument_at(char **words, uint32_t first, bool only_inputs)
{
    char **word = words + first;
    if (only_inputs || **word != '-' || !(*word)[1])
        return (struct clang_argument){{first, 1}, NULL, *word};
    bool passed_on = word[1] && word_in(*word, "-Xclang -Xpreprocessor");
    struct clang_argument argument = {{first, passed_on ? 2 : 1}, passed_on ? word[1] : word[0], NULL};
    word += argument.words.count;
    /* The preprocessor's own -MD takes a file. */
    bool wants_value =
        word_in(argument.option, with_value) || (passed_on && word_in(argument.option, "-MD -MMD"));
    if (wants_value && *word && (!passed_on || (word[1] && word_in(*word, "-Xclang -Xpreprocessor")))) {
        argument.value = passed_on ? word[1] : word[0];
        argument.words.count *= 2;
    }
    return argument;
}

/* The value of an option, in a word of its own or joined to one of some prefixes. NULL for another option. */
static const char *value_of(const struct clang_argument *argument, const char *separate, const char *joined)
{
    if (word_in(argument->option, separate))
        return argument->value;
    return argument->option ? word_after(argument->option, joined) : NULL;
}

static bool has_extension(const char *path, const char *extensions)
{
    return path && word_in(strrchr(path, '.'), extensions);
}

bool clang_is_source(const char *path)
{
    return has_extension(path, ".c .C .cc .cp .cpp .CPP .cxx .c++ .m .mm .ccm .cppm .cxxm .ixx");
}

static char level_of(const char *option)
{
    const char *level = option + strlen("-O");
    if (!*level || *level == 'g')
        return '1';
    return (char)(strchr("012sz", *level) ? *level : '3');
}

static const char *lto_of(const char *option)
{
    if (!option || g_str_equal(option, "-fno-lto"))
        return NULL;
    return g_str_equal(option, "-flto=thin") ? "-flto=thin" : "-flto=full";
}

static void read_inputs(struct clang_command *command, guint *inputs, guint *headers)
{
    const char *language = "none";
    FOR_EACH_ARGUMENT (each, command) {
        const char *named = value_of(each, "-x --language", "-x --language=");
        language = named ? named : language;
        if (each->option)
            continue;
        bool by_name = g_str_equal(language, "none");
        bool header = by_name ? has_extension(each->value, ".h .H .hh .hpp .hxx")
                              : g_str_has_suffix(language, "-header");
        if (header ||
            (by_name ? clang_is_source(each->value) : word_in(language, "c c++ c++-module objective-c*")))
            g_ptr_array_add(command->sources, (char *)each->value);
        ++*inputs;
        *headers += header;
    }
}

static enum clang_step step_of(const struct clang_command *command, guint inputs, guint headers)
{
    if (clang_command_last(command, queries) || (!inputs && !command->output))
        return CLANG_QUERY;
    bool stops = clang_command_last(command, "-c -S --precompile") || (inputs && headers == inputs);
    return stops ? CLANG_COMPILE : CLANG_LINK;
}

struct clang_command *clang_command_read(char *const *arguments, const char *directory)
{
    struct clang_command *command = g_new(struct clang_command, 1);
    *command = (struct clang_command){.directory = g_canonicalize_filename(directory ? directory : ".", NULL),
                                      .arguments = array_new(ClangArgumentArray),
                                      .sources = g_ptr_array_new(),
                                      .llvm_options = g_ptr_array_new()};
    command->words = words_expand(arguments, command->directory);
    bool only_inputs = false;
    for (uint32_t at = 0; command->words[at];) {
        struct clang_argument argument = argument_at(command->words, at, only_inputs);
        array_push(command->arguments, argument);
        only_inputs |= word_in(argument.option, "--");
        const char *output = value_of(&argument, "-o --output", "-o --output=");
        const char *for_llvm = value_of(&argument, "-mllvm", "-mllvm=");
        command->output = output ? output : command->output;
        if (for_llvm)
            g_ptr_array_add(command->llvm_options, (char *)for_llvm);
        at = span_end(argument.words);
    }
    guint inputs = 0, headers = 0;
    read_inputs(command, &inputs, &headers);
    command->step = step_of(command, inputs, headers);
    command->precompiles = headers || clang_command_last(command, "-emit-pch");
    const char *level =
        clang_command_last(command, "-O -O0 -O1 -O2 -O3 -O4 -O5 -O6 -O7 -O8 -O9* -Os -Oz -Og -Ofast");
    command->level = (char)(level ? level_of(level) : '\0');
    command->lto = lto_of(clang_command_last(command, "-flto -flto=* -fno-lto"));
    return command;
}

void clang_command_free(struct clang_command *command)
{
    if (!command)
        return;
    g_free(command->directory);
    g_strfreev(command->words);
    array_unref(command->arguments);
    g_ptr_array_unref(command->sources);
    g_ptr_array_unref(command->llvm_options);
    g_free(command);
}

const char *clang_command_last(const struct clang_command *command, const char *options)
{
    const char *found = NULL;
    FOR_EACH_ARGUMENT (each, command)
        found = word_in(each->option, options) ? each->option : found;
    return found;
}

bool clang_command_flag(const struct clang_command *command, const char *name)
{
    g_autofree char *both = g_strdup_printf("-f%s -fno-%s", name, name);
    const char *last = clang_command_last(command, both);
    return last && !g_str_has_prefix(last, "-fno-");
}

static void add_path(GPtrArray *paths, const struct clang_command *command, const char *name,
                     const char *suffix)
{
    g_autofree char *whole = name ? g_strconcat(name, suffix, NULL) : NULL;
    if (whole)
        g_ptr_array_add(paths, g_canonicalize_filename(whole, command->directory));
}

GPtrArray *clang_command_precompiled_inputs(const struct clang_command *command)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_ARGUMENT (each, command) {
        const char *header = value_of(each, "-include --include", "--include=");
        const char *module = value_of(each, "", "-fmodule-file=");
        add_path(paths, command, value_of(each, "-include-pch", ""), "");
        add_path(paths, command, header, ".pch");
        add_path(paths, command, header, ".gch");
        add_path(paths, command, module && strchr(module, '=') ? strchr(module, '=') + 1 : module, "");
    }
    return paths;
}

GPtrArray *clang_command_precompiled_outputs(const struct clang_command *command)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_ARGUMENT (each, command)
        add_path(paths, command, value_of(each, "", "-fmodule-output="), "");
    if (command->precompiles || clang_command_last(command, "--precompile"))
        add_path(paths, command, command->output, "");
    for (guint i = 0; command->precompiles && !command->output && i < command->sources->len; i++) {
        add_path(paths, command, command->sources->pdata[i], ".pch");
        add_path(paths, command, command->sources->pdata[i], ".gch");
    }
    return paths;
}

/* The words that an argument gives the linker; NULL if it is not for the linker. */
static GStrv linker_words(const struct clang_command *command, const struct clang_argument *argument)
{
    const char *list = value_of(argument, "", "-Wl,"),
               *one = value_of(argument, "-Xlinker --for-linker", "--for-linker=");
    one = word_in(argument->option, "-s") ? argument->option : one;
    g_auto(GStrv) words = list  ? g_strsplit(list, ",", -1)
                          : one ? g_strdupv((char *[]){(char *)one, NULL})
                                : NULL;
    return words ? words_expand(words, command->directory) : NULL;
}

/* An option and its value may be in different arguments, so they are read as one list. It ends with NULL. */
static GPtrArray *all_linker_words(const struct clang_command *command)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_ARGUMENT (each, command) {
        g_auto(GStrv) words = linker_words(command, each);
        for (char **word = words; word && *word; word++)
            g_ptr_array_add(all, g_strdup(*word));
    }
    g_ptr_array_add(all, NULL);
    return all;
}

struct link_command *clang_command_link(const struct clang_command *command)
{
    const char *linker = clang_command_last(command, "-fuse-ld=* --ld-path=*");
    g_autoptr(GPtrArray) words = all_linker_words(command);
    g_ptr_array_insert(words, 0, g_strdup(linker ? strchr(linker, '=') + 1 : "ld"));
    struct link_command *link = link_command_read((char **)words->pdata, command->directory);
    link->takes_a_script &= !clang_command_last(command, "-T*");
    return link;
}

static void add_words(GStrvBuilder *builder, const struct clang_command *command,
                      const struct clang_argument *argument)
{
    for (uint32_t i = argument->words.first; i < span_end(argument->words); i++)
        g_strv_builder_add(builder, command->words[i]);
}

GStrv clang_command_select(const struct clang_command *command, const char *options, bool among)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    FOR_EACH_ARGUMENT (each, command)
        if (word_in(each->option, options) == among)
            add_words(kept, command, each);
    return g_strv_builder_end(kept);
}

GStrv clang_command_without(const struct clang_command *command, unsigned effects)
{
    g_autoptr(GPtrArray) all = all_linker_words(command);
    g_autofree bool *dropped = g_new0(bool, all->len);
    bool any = false;
    for (unsigned at = 0, effect = 0; all->pdata[at];)
        for (unsigned end = at + link_argument_length((char **)all->pdata + at, &effect); at < end; at++) {
            dropped[at] = effect & effects;
            any |= dropped[at];
        }
    if (!any)
        return NULL;
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    const bool *next = dropped;
    FOR_EACH_ARGUMENT (each, command) {
        g_auto(GStrv) words = linker_words(command, each);
        if (!words)
            add_words(kept, command, each);
        for (char **word = words; word && *word; word++) {
            if (!*next++) {
                g_strv_builder_add(kept, "-Xlinker");
                g_strv_builder_add(kept, *word);
            }
        }
    }
    return g_strv_builder_end(kept);
}

GStrv clang_command_harmless(const struct clang_command *command)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    bool has_header_text = clang_command_last(command, "-include");
    FOR_EACH_ARGUMENT (each, command) {
        const char *for_llvm = value_of(each, "-mllvm", "-mllvm=");
        if (word_in(each->option, harmful) || (has_header_text && word_in(each->option, "-include-pch")) ||
            (for_llvm && word_in(for_llvm + strspn(for_llvm, "-"), harmful_for_llvm)))
            continue;
        /*
         * -Xclang hides the header from the driver, which would use a precompiled copy that another compiler
         * has left beside it.
         */
        if (each->words.count == 2 && word_in(each->option, "-include") && each->value) {
            const char *words[] = {"-Xclang", "-include", "-Xclang", each->value};
            for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
                g_strv_builder_add(kept, words[i]);
        } else {
            add_words(kept, command, each);
        }
    }
    return g_strv_builder_end(kept);
}
