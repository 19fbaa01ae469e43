#include "inliner/policies/plugin.h"

#include "inliner/stepper/stepper.h"

#include <gmodule.h>
#include <string.h>

struct loaded {
    struct policy policy;
    struct param params[POLICY_PARAM_LIMIT];
};

bool plugin_named(const char *name)
{
    return strchr(name, '/') || g_str_has_suffix(name, ".so");
}

/* A plugin's exported symbols. Its numeric parameters are numbered first, then its text parameters. */
struct symbols {
    const struct inlinesim_policy *plugin;
    const struct inlinesim_text_param *texts; /* may be NULL */
};

static uint32_t count_params(struct symbols symbols)
{
    uint32_t texts = 0;
    while (symbols.texts && symbols.texts[texts].name)
        texts++;
    return MIN(symbols.plugin->param_count, UINT32_MAX - texts) + texts;
}

static const char *name_of(struct symbols symbols, uint32_t index)
{
    uint32_t numbers = symbols.plugin->param_count;
    return index < numbers ? symbols.plugin->params[index].name : symbols.texts[index - numbers].name;
}

static bool check_param(struct symbols symbols, uint32_t index, const char *path, struct error *err)
{
    const char *name = name_of(symbols, index);
    if (!name || !*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return error_at(err, path, 0, "parameter %u needs a name of lower-case letters, digits and '-'",
                        index + 1);
    bool taken = false;
    for (uint32_t i = 0; i < FIRST_SHADOWABLE_PARAM; i++)
        taken |= !strcmp(name, common_params[i].name);
    for (uint32_t i = 0; i < index; i++)
        taken |= !strcmp(name, name_of(symbols, i));
    if (taken)
        return error_at(err, path, 0, "there is a parameter \"%s\" already; give this one another name",
                        name);
    if (index >= symbols.plugin->param_count)
        return true;
    const struct inlinesim_param *param = &symbols.plugin->params[index];
    if (!(param->min <= param->initial && param->initial <= param->max))
        return error_at(err, path, 0, "the parameter %s starts at %g, which is not from %g to %g",
                        param->name, param->initial, param->min, param->max);
    return true;
}

static bool check(struct symbols symbols, const char *path, struct error *err)
{
    const struct inlinesim_policy *plugin = symbols.plugin;
    if (!plugin)
        return error_at(err, path, 0, "it does not define the symbol inlinesim_plugin, so it is no policy");
    if (plugin->version != INLINESIM_PLUGIN_VERSION)
        return error_at(err, path, 0,
                        "it was built for version %u of the plugin interface, and this inlinesim has version "
                        "%d; build it again with this release's inlinesim/plugin.h",
                        plugin->version, INLINESIM_PLUGIN_VERSION);
    if (!plugin->run)
        return error_at(err, path, 0, "its inlinesim_plugin has no run function");
    if (count_params(symbols) > POLICY_PARAM_LIMIT)
        return error_at(err, path, 0, "it has %u parameters, and the limit is %d", count_params(symbols),
                        POLICY_PARAM_LIMIT);
    if (plugin->param_count && !plugin->params)
        return error_at(err, path, 0, "its inlinesim_plugin has a param_count, but no params");
    for (uint32_t i = 0; i < count_params(symbols); i++)
        if (!check_param(symbols, i, path, err))
            return false;
    return true;
}

/*
 * A plugin gives only limits, which are often far wider than is useful, so `tune` searches near the initial
 * value.
 */
static struct tuning tuning_of(const struct inlinesim_param *param)
{
    const double reach = 16, weight = 0.5;
    double scale = param->initial != 0 ? fabs(param->initial) : 1;
    double low = MAX(param->min, param->initial - (reach * scale));
    double high = MIN(param->max, param->initial + (reach * scale));
    return (struct tuning){.when = low < high && isfinite(high - low) ? TUNED_ALWAYS : TUNED_NEVER,
                           .low = low,
                           .high = high,
                           .offset = (scale / 4) - low,
                           .weight = weight};
}

static bool plugin_run(const struct policy_job *job, struct error *err)
{
    struct inlinesim_run *run = stepper_new(job, err);
    const char *message = job->policy->plugin->run(&stepper_api, run, job->param);
    bool failed = stepper_failed(run);
    stepper_free(run);
    return !failed && (!message || error_at(err, job->policy->name, 0, "%s", message));
}

static struct loaded *adapt(struct symbols symbols, const char *path)
{
    const struct inlinesim_policy *plugin = symbols.plugin;
    struct loaded *loaded = g_new0(struct loaded, 1);
    loaded->policy = (struct policy){.name = g_intern_string(path),
                                     .summary = plugin->summary ? plugin->summary : "",
                                     .params = loaded->params,
                                     .param_count = count_params(symbols),
                                     .run = plugin_run,
                                     .plugin = plugin,
                                     .is_external = true};
    for (uint32_t i = 0; i < plugin->param_count; i++) {
        const struct inlinesim_param *param = &plugin->params[i];
        loaded->params[i] = (struct param){.name = param->name,
                                           .kind = param->whole ? PARAM_INTEGER : PARAM_REAL,
                                           .initial = param->initial,
                                           .min = param->min,
                                           .max = param->max,
                                           .help = param->help ? param->help : "",
                                           .percent = !param->whole,
                                           .tuning = tuning_of(param)};
    }
    for (uint32_t i = plugin->param_count; i < loaded->policy.param_count; i++) {
        const struct inlinesim_text_param *text = &symbols.texts[i - plugin->param_count];
        loaded->params[i] = (struct param){text->name, PARAM_TEXT, param_from_text(text->initial),
                                           .help = text->help ? text->help : ""};
    }
    return loaded;
}

const struct policy *plugin_load(const char *path, struct error *err)
{
    /* Use an absolute path, because a bare name would be looked for among the system's libraries. */
    g_autofree char *file = g_canonicalize_filename(path, NULL);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        error_format(err, path, 0, "there is no such file to load as a policy");
        return NULL;
    }
    GModule *module = g_module_open(file, G_MODULE_BIND_LOCAL);
    if (!module) {
        error_format(err, path, 0, "cannot be loaded as a policy: %s", g_module_error());
        return NULL;
    }
    g_module_make_resident(module);
    void *plugin = NULL, *texts = NULL;
    g_module_symbol(module, "inlinesim_plugin", &plugin);
    g_module_symbol(module, "inlinesim_plugin_texts", &texts);
    const struct symbols symbols = {plugin, texts};
    if (!check(symbols, path, err))
        return NULL;
    /* Settings point to the policy, so it is kept with the module, which is never unloaded. */
    G_LOCK_DEFINE_STATIC(adapting);
    G_LOCK(adapting);
    if (!g_dataset_get_data(module, path))
        g_dataset_set_data(module, path, adapt(symbols, path));
    G_UNLOCK(adapting);
    return g_dataset_get_data(module, path);
}
