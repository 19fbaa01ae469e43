#include "inliner/setting.h"

#include "callgraph/support/nearest.h"

#include <string.h>

uint32_t setting_param_count(const struct setting *setting)
{
    return COMMON_PARAM_COUNT + setting->policy->param_count;
}

const struct param *setting_param(const struct setting *setting, uint32_t index)
{
    return index < COMMON_PARAM_COUNT ? &common_params[index]
                                      : &setting->policy->params[index - COMMON_PARAM_COUNT];
}

struct setting setting_default(const struct policy *policy)
{
    struct setting setting = {.policy = policy};
    for (uint32_t i = 0; i < setting_param_count(&setting); i++)
        setting.values[i] = setting_param(&setting, i)->initial;
    return setting;
}

struct setting setting_default_for(const struct policy *policy, const struct setting *other)
{
    struct setting setting = setting_default(policy);
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (common_params[i].phase == PARAM_BUILD || i == P_FS_PROFILE)
            setting.values[i] = other->values[i];
    return setting;
}

uint32_t setting_find(const struct setting *setting, const char *key, struct error *err)
{
    g_autofree char *name = g_strdelimit(g_strstrip(g_strdup(key)), "_", '-');
    struct nearest nearest = {.typed = name};
    for (uint32_t i = setting_param_count(setting); i-- > 0;) {
        const struct param *param = setting_param(setting, i);
        if (!g_ascii_strcasecmp(name, param->name))
            return i;
        nearest_offer(&nearest, param->name);
    }
    error_format(err, NULL, 0, "the policy %s has no parameter \"%s\"; the nearest is \"%s\"",
                 setting->policy->name, name, nearest.best);
    return NONE;
}

static bool parse_word(const char *const *words, const char *text, double *value)
{
    for (unsigned i = 0; words[i]; i++) {
        /* An optimisation level may be typed without its "O". */
        if (!g_ascii_strcasecmp(text, words[i]) ||
            (*words[i] == 'O' && !g_ascii_strcasecmp(text, words[i] + 1))) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool parse_flag(const struct param *param, const char *text, double *value, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
    if (!parse_word(words, text, value))
        return error_set(err, "%s is 0 or 1, not \"%s\"", param->name, text);
    *value = fmod(*value, 2);
    return true;
}

static bool parse_number(const struct param *param, const char *text, double scale, double *value,
                         struct error *err)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end) / scale;
    bool percent = param->percent && scale == 1;
    if (end == text || (*end && !(percent && !strcmp(end, "%"))) || !isfinite(*value))
        return error_set(err, "%s takes a number, not \"%s\"", param->name, text);
    if (param->kind == PARAM_INTEGER && *value != floor(*value))
        return error_set(err, "%s takes a whole number, not %s", param->name, text);
    if (*value < param->min || *value > param->max)
        return error_set(err, "%s must be from %.15g to %.15g, not %s",
                         scale == 1 ? param->name : param->llvm, param->min * scale, param->max * scale,
                         text);
    return true;
}

static bool parse_scaled(const struct param *param, const char *typed, double scale, double *value,
                         struct error *err)
{
    g_autofree char *text = g_strstrip(g_strdup(typed));
    if (param->kind == PARAM_TEXT) {
        *value = param_from_text(text);
        return true;
    }
    if (isnan(param->initial) && !g_ascii_strcasecmp(text, "auto")) {
        *value = PARAM_AUTO;
        return true;
    }
    if (param->kind == PARAM_FLAG)
        return parse_flag(param, text, value, err);
    if (param->kind != PARAM_WORD)
        return parse_number(param, text, scale, value, err);
    g_autofree char *choices = g_strjoinv(", ", (char **)param->words);
    return parse_word(param->words, text, value) ||
           error_set(err, "%s is one of %s, not \"%s\"", param->name, choices, text);
}

bool param_parse(const struct param *param, const char *text, double *value, struct error *err)
{
    return parse_scaled(param, text, 1, value, err);
}

char *param_format(const struct param *param, double value)
{
    if (isnan(value))
        return g_strdup("auto");
    if (param->kind == PARAM_TEXT)
        return g_strdup(param_text(value));
    if (param->kind == PARAM_WORD)
        return g_strdup(param->words[(size_t)value]);
    return g_strdup_printf(param->kind == PARAM_REAL ? "%.15g" : "%.0f", value);
}

void setting_set(struct setting *setting, uint32_t index, double value)
{
    setting->values[index] = value;
    setting->given = isnan(value) ? setting->given & ~param_bit(index) : setting->given | param_bit(index);
}

struct setting setting_overlay(struct setting setting, const struct setting *over)
{
    for (uint32_t i = 0; i < setting_param_count(&setting); i++)
        if (!param_is_initial(setting_param(&setting, i), over->values[i]) || over->given & param_bit(i))
            setting_set(&setting, i, over->values[i]);
    return setting;
}

struct setting named_setting_apply(const struct named_setting *named, struct setting setting)
{
    setting = setting_overlay(setting, &named->setting);
    setting.named = named;
    return setting;
}

uint64_t setting_given(const struct setting *setting)
{
    return setting->given | params_changed(setting->values);
}

static bool parse_into(struct setting *setting, uint32_t index, const char *text, double scale,
                       struct error *err)
{
    double value = 0;
    if (!parse_scaled(setting_param(setting, index), text, scale, &value, err))
        return false;
    setting_set(setting, index, value);
    return true;
}

bool setting_assign(struct setting *setting, const char *assignment, struct error *err)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) < 2)
        return error_set(err, "expected KEY=VALUE, found \"%s\"", assignment);
    uint32_t index = setting_find(setting, parts[0], err);
    return index != NONE && parse_into(setting, index, parts[1], 1, err);
}

/*
 * Finds where a spec's NAME ends. This is ambiguous, because a plugin's path may contain a colon and a value
 * may contain a slash.
 */
static size_t name_length(const char *spec)
{
    const char *slash = strrchr(spec, '/'), *last = slash ? slash : spec;
    size_t length = (size_t)(last - spec) + strcspn(last, ":");
    const char *colon = strchr(spec, ':');
    while (colon && colon[1 + strcspn(colon + 1, ":/=")] != '=')
        colon = strchr(colon + 1, ':');
    if (!colon || colon >= spec + length)
        return length;
    g_autofree char *path = g_strndup(spec, length);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? length : (size_t)(colon - spec);
}

char *spec_name(const char *spec)
{
    return g_strstrip(g_strndup(spec, name_length(spec)));
}

const struct policy *spec_policy(const char *spec, struct error *err)
{
    g_autofree char *name = spec_name(spec);
    return policy_find(name, err);
}

bool setting_apply_spec(struct setting *setting, const char *spec, struct error *err)
{
    const char *colon = spec + name_length(spec);
    g_auto(GStrv) assignments = g_strsplit(*colon ? colon + 1 : "", ",", -1);
    for (char **each = assignments; *each; each++)
        if (*g_strstrip(*each) && !setting_assign(setting, *each, err))
            return false;
    return true;
}

/* The compiler's and the linker's own options that describe a build. */
static bool apply_build_option(struct setting *setting, const char *option)
{
    static const struct {
        const char *spellings;
        enum common_param param;
        int value;
    } options[] = {
        {"O2", P_OPT_LEVEL, 0},
        {"O3 Ofast O4", P_OPT_LEVEL, 1},
        {"Os", P_OPT_LEVEL, 2},
        {"Oz", P_OPT_LEVEL, 3},
        {"lto-O2 plugin-opt=O2", P_LINK_OPT_LEVEL, 0},
        {"lto-O3 plugin-opt=O3", P_LINK_OPT_LEVEL, 1},
        {"fno-lto", P_LTO, LTO_NONE},
        {"flto=thin", P_LTO, LTO_THIN},
        {"flto flto=full flto=auto flto=jobserver", P_LTO, LTO_FULL},
        {"fpie fpic pie shared", P_PIE, 1},
        {"fno-pie fno-pic no-pie", P_PIE, 0},
        {"gc-sections", P_GC_SECTIONS, 1},
        {"no-gc-sections", P_GC_SECTIONS, 0},
        {"rdynamic export-dynamic", P_EXPORT_DYNAMIC, 1},
        {"Clto=off", P_LTO, LTO_NONE},
        {"Clto=thin", P_LTO, LTO_THIN},
        {"Clto=thin", P_CRATE_LTO, 0},
        {"Clto Clto=fat", P_LTO, LTO_FULL},
    };
    bool known = false;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_auto(GStrv) spellings = g_strsplit(options[i].spellings, " ", -1);
        for (char **spelling = spellings; *spelling; spelling++) {
            if (!g_ascii_strcasecmp(option, *spelling)) {
                setting->values[options[i].param] = options[i].value;
                known = true;
            }
        }
    }
    return known;
}

uint32_t setting_find_llvm(const struct setting *setting, const char *option)
{
    const char *name = option + strspn(option, "-");
    size_t length = strcspn(name, "=");
    for (uint32_t i = setting_param_count(setting); i-- > 0;) {
        const char *llvm = setting_param(setting, i)->llvm;
        if (llvm && !g_ascii_strncasecmp(name, llvm, length) && !llvm[length])
            return i;
    }
    return NONE;
}

bool setting_apply_llvm(struct setting *setting, const char *option, bool *modelled, struct error *err)
{
    uint32_t index = setting_find_llvm(setting, option);
    *modelled = index != NONE || apply_build_option(setting, option + strspn(option, "-"));
    if (index == NONE)
        return true;
    const struct param *param = setting_param(setting, index);
    const char *equals = strchr(option, '=');
    if (!equals && param->kind != PARAM_FLAG)
        return error_set(err, "-%s needs a value, as in -%s=N", param->llvm, param->llvm);
    return parse_into(setting, index, equals ? equals + 1 : "1",
                      param->llvm_scale > 0 ? param->llvm_scale : 1, err);
}

const char *setting_name(const struct setting *setting)
{
    return setting->named ? setting->named->name : setting->policy->name;
}

char *setting_spec(const struct setting *setting)
{
    GString *spec = g_string_new(setting_name(setting));
    char separator = ':';
    for (uint32_t i = 0; i < setting_param_count(setting); i++) {
        const struct param *param = setting_param(setting, i);
        if (param_values_equal(setting->values[i],
                               setting->named ? setting->named->setting.values[i] : param->initial))
            continue;
        g_autofree char *value = param_format(param, setting->values[i]);
        g_string_append_printf(spec, "%c%s=%s", separator, param->name, value);
        separator = ',';
    }
    return g_string_free(spec, FALSE);
}

bool setting_same_build(const struct setting *a, const struct setting *b)
{
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        if (common_params[i].phase == PARAM_BUILD && !param_values_equal(a->values[i], b->values[i]))
            return false;
    return true;
}

struct setting setting_without_limits(const struct setting *setting)
{
    struct setting unlimited = *setting;
    setting_set(&unlimited, P_MAX_BLOAT, PARAM_AUTO);
    setting_set(&unlimited, P_MAX_FRAME, PARAM_AUTO);
    return unlimited;
}

bool setting_runs_loader(const struct setting *setting)
{
    return setting->policy->is_loader && isnan(setting->values[P_MAX_BLOAT]) &&
           isnan(setting->values[P_MAX_FRAME]);
}

uint32_t setting_list_param(const struct setting *setting)
{
    return setting->policy == &policy_listed ? COMMON_PARAM_COUNT + LISTED_FILE : P_VETOES;
}

bool setting_same_plan(const struct setting *a, const struct setting *b)
{
    /*
     * With max-frame, the CGSCC inliner's parameters can change the plan: they decide whether the limit is
     * exceeded, and only then is the policy held to it.
     */
    bool same = a->policy == b->policy && a->directives == b->directives && a->policy->ignores_cgscc &&
                isnan(a->values[P_MAX_FRAME]) && a->values[P_VETOES] == b->values[P_VETOES];
    for (uint32_t i = 0; same && i < setting_param_count(a); i++)
        same = param_values_equal(a->values[i], b->values[i]) || param_follows_policy(setting_param(a, i));
    return same;
}
