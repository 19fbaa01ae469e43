#include "cli/notes/llvm_options.h"

#include "cli/notes/build_kind.h"
#include "inliner/step_options.h"

#include <string.h>

/* For each parameter, the last option that sets it, or NULL. */
static GPtrArray *by_parameter(const GPtrArray *words, bool accurate)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(options, SETTING_PARAM_LIMIT);
    if (accurate)
        options->pdata[P_SAMPLE_ACCURATE] = g_strdup("-profile-sample-accurate");
    const struct setting usual = setting_default(&policy_llvm);
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        uint32_t index = *word == '-' ? setting_find_llvm(&usual, word) : NONE;
        if (index == NONE)
            continue;
        /* LLVM also accepts an option's value as the next word. */
        bool value_follows =
            i + 1 < words->len && !strchr(word, '=') && setting_param(&usual, index)->kind != PARAM_FLAG;
        g_free(options->pdata[index]);
        options->pdata[index] = g_strdup_printf("-%s%s%s", word + strspn(word, "-"), value_follows ? "=" : "",
                                                value_follows ? (const char *)words->pdata[i + 1] : "");
    }
    return options;
}

static GPtrArray *of_compile(const struct clang_command *command)
{
    return by_parameter(command->llvm_options, clang_command_flag(command, "profile-sample-accurate"));
}

static char *join_step_options(const GPtrArray *options)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < options->len; i++)
        if (options->pdata[i] && step_option_is_modelled(options->pdata[i]))
            g_string_append_printf(text, "%s%s", text->len ? " " : "", (char *)options->pdata[i]);
    return g_string_free(text, !text->len);
}

char *llvm_options_of_compile(const struct clang_command *command)
{
    g_autoptr(GPtrArray) options = of_compile(command);
    return join_step_options(options);
}

char *llvm_options_of_link(const struct link_command *command)
{
    g_autoptr(GPtrArray) options = by_parameter(command->llvm_options, false);
    return join_step_options(options);
}

struct build_step {
    bool links;
    const char *name;
    GPtrArray *options;
};
DEFINE_ARRAY(BuildStepArray, struct build_step);

static void clear_step(void *data)
{
    g_ptr_array_unref(((struct build_step *)data)->options);
}

static BuildStepArray *list_steps(const struct notes *notes)
{
    BuildStepArray *steps = array_new_owning(BuildStepArray, clear_step);
    for (guint i = 0; i < notes->compiles->len; i++) {
        const struct clang_command *command =
            ((const struct compile_note *)notes->compiles->pdata[i])->command;
        if (!command || !command->sources->len || command->level == '0')
            continue;
        struct build_step step = {false, command->sources->pdata[0], of_compile(command)};
        array_push(steps, step);
    }
    bool lto = build_kind_lto(notes);
    for (guint b = 0; lto && b < notes->binaries->len; b++) {
        const struct link_command *command = notes->links[b].command;
        struct build_step step = {true, command->output, by_parameter(command->llvm_options, false)};
        array_push(steps, step);
    }
    return steps;
}

/*
 * If one compile has the option, all compiles must have it with the same value, and so for the links. It is
 * allowed on only one of those two kinds; the default build and every result then give it to both.
 */
static bool check_agreement(const BuildStepArray *steps, const struct build_step *first, guint index,
                            struct error *err)
{
    static const char *const verbs[] = {"compiles", "links"};
    const struct build_step *all = steps->at, *end = all + steps->len;
    bool kind_has_it[2] = {false, false};
    for (const struct build_step *step = all; step < end; step++)
        kind_has_it[step->links] |= step->options->pdata[index] != NULL;
    const char *option = first->options->pdata[index];
    for (const struct build_step *step = all; step < end; step++) {
        const char *own = step->options->pdata[index];
        if (kind_has_it[step->links] && g_strcmp0(own, option))
            return error_set(
                err,
                "the command that %s %s has %s, and the one that %s %s %s%s. inlinesim simulates "
                "that option for a whole build, so give it to all of them or to none",
                verbs[first->links], first->name, option, verbs[step->links], step->name,
                own ? "has " : "lacks it", own ? own : "");
    }
    return true;
}

GStrv llvm_options_of_build(const struct notes *notes, struct error *err)
{
    g_autoptr(BuildStepArray) steps = list_steps(notes);
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (guint index = 0; index < SETTING_PARAM_LIMIT; index++) {
        const struct build_step *first = steps->at, *end = first + steps->len;
        while (first < end && !first->options->pdata[index])
            first++;
        if (first == end || step_option_is_modelled(first->options->pdata[index]))
            continue;
        if (!check_agreement(steps, first, index, err))
            return NULL;
        g_strv_builder_add(options, first->options->pdata[index]);
    }
    return g_strv_builder_end(options);
}
