#include "inliner/step_options.h"

static GStrv split_options(const char *words)
{
    return g_strsplit(words ? words : "", " ", -1);
}

/* Only the parameters in `read->given` get a value. */
static bool read_options(const char *words, struct setting *read, struct error *err)
{
    *read = (struct setting){.policy = &policy_llvm};
    if (!words) /* Every job of every run comes here, and most have no options. */
        return true;
    g_auto(GStrv) options = split_options(words);
    for (char **option = options; *option; option++) {
        bool modelled = false;
        if (**option && !step_option_is_modelled(*option))
            return error_set(err, "%s cannot be simulated for one file or one link alone", *option);
        if (**option && !setting_apply_llvm(read, *option, &modelled, err))
            return false;
    }
    return true;
}

/* For a program that has passed step_options_check(). */
static struct setting options_of(const struct module *module, bool at_link)
{
    struct setting read;
    struct error ignored;
    read_options(at_link ? module->link_options : module->options, &read, &ignored);
    return read;
}

bool step_option_is_modelled(const char *option)
{
    const struct setting usual = {.policy = &policy_llvm};
    uint32_t index = setting_find_llvm(&usual, option);
    return index != NONE && common_params[index].per_step;
}

bool step_options_check(const struct program *program, struct error *err)
{
    for (const struct module *m = program->modules; m < program->modules + program->module_count; m++) {
        struct setting read;
        struct error cause;
        if (!read_options(m->options, &read, &cause) || !read_options(m->link_options, &read, &cause))
            return error_set(err, "in the facts of the module %s: %s", m->name, cause.message);
    }
    return true;
}

uint64_t step_options_params(const struct program *program)
{
    uint64_t params = 0;
    for (const struct module *m = program->modules; m < program->modules + program->module_count; m++)
        params |= options_of(m, false).given | options_of(m, true).given;
    return params;
}

static bool overrides(const char *option, const struct setting *setting)
{
    struct setting own = {.policy = &policy_llvm};
    uint32_t index = setting_find_llvm(&own, option);
    bool modelled = false;
    struct error ignored;
    return index != NONE && setting_given(setting) & param_bit(index) &&
           (!setting_apply_llvm(&own, option, &modelled, &ignored) ||
            own.values[index] != setting->values[index]);
}

static bool step_allows_export(const struct module *module, bool at_link, const struct setting *setting,
                               struct error *err)
{
    g_auto(GStrv) options = split_options(at_link ? module->link_options : module->options);
    uint64_t seen = 0;
    /* Of an option that is given twice, LLVM takes the last. */
    for (guint i = g_strv_length(options); i-- > 0;) {
        uint32_t index = setting_find_llvm(setting, options[i]);
        if (!(seen & param_bit(index)) && overrides(options[i], setting))
            return error_set(err,
                             "the build's own command that %s %s has %s, which would override this setting's "
                             "%s; leave that parameter unset, or take the option out of the build and record "
                             "it again",
                             at_link ? "links" : "compiles", module->name, options[i],
                             common_params[index].name);
        seen |= param_bit(index);
    }
    return true;
}

bool step_options_allow_export(const struct program *program, const struct setting *setting,
                               struct error *err)
{
    bool links = build_resolve(program, setting->values).lto != LTO_NONE;
    for (const struct module *m = program->modules; m < program->modules + program->module_count; m++)
        if (!step_allows_export(m, false, setting, err) ||
            (links && !step_allows_export(m, true, setting, err)))
            return false;
    return true;
}

struct rules step_rules(const struct rules *whole, const struct module *module, bool at_link)
{
    const struct setting own = options_of(module, at_link);
    struct rules rules = *whole;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (common_params[i].per_step && !(whole->given & param_bit(i)))
            rules.values[i] = own.given & param_bit(i) ? own.values[i] : common_params[i].initial;
    rules_decide_thresholds(&rules, at_link ? build_link_level(&whole->build, module)
                                            : build_compile_level(&whole->build, module));
    return rules;
}
