#include "inliner/policies/plugin.h"

#include "inlinesim/plugin.h"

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

static bool check_param(const struct inlinesim_policy *plugin, uint32_t index, const char *path,
                        struct error *err)
{
    const struct inlinesim_param *param = &plugin->params[index];
    if (!param->name || !*param->name ||
        param->name[strspn(param->name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return error_at(err, path, 0, "parameter %u needs a name of lower-case letters, digits and '-'",
                        index + 1);
    bool taken = false;
    for (uint32_t i = 0; i < COMMON_PARAM_COUNT; i++)
        taken |= !strcmp(param->name, common_params[i].name);
    for (uint32_t i = 0; i < index; i++)
        taken |= !strcmp(param->name, plugin->params[i].name);
    if (taken)
        return error_at(err, path, 0, "there is a parameter \"%s\" already; give this one another name",
                        param->name);
    if (!(param->min <= param->initial && param->initial <= param->max))
        return error_at(err, path, 0, "the parameter %s starts at %g, which is not from %g to %g",
                        param->name, param->initial, param->min, param->max);
    return true;
}

static bool check(const struct inlinesim_policy *plugin, const char *path, struct error *err)
{
    if (!plugin)
        return error_at(err, path, 0, "it does not define the symbol inlinesim_plugin, so it is no policy");
    if (plugin->version != INLINESIM_PLUGIN_VERSION)
        return error_at(err, path, 0,
                        "it was built for version %u of the plugin interface, and this inlinesim has version "
                        "%d; build it again with this release's inlinesim/plugin.h",
                        plugin->version, INLINESIM_PLUGIN_VERSION);
    if (!plugin->run)
        return error_at(err, path, 0, "its inlinesim_plugin has no run function");
    if (plugin->param_count > POLICY_PARAM_LIMIT)
        return error_at(err, path, 0, "it has %u parameters, and the limit is %d", plugin->param_count,
                        POLICY_PARAM_LIMIT);
    if (plugin->param_count && !plugin->params)
        return error_at(err, path, 0, "its inlinesim_plugin has a param_count, but no params");
    for (uint32_t i = 0; i < plugin->param_count; i++)
        if (!check_param(plugin, i, path, err))
            return false;
    return true;
}

static struct loaded *adapt(const struct inlinesim_policy *plugin, const char *path)
{
    struct loaded *loaded = g_new0(struct loaded, 1);
    loaded->policy = (struct policy){.name = g_intern_string(path),
                                     .summary = plugin->summary ? plugin->summary : "",
                                     .params = loaded->params,
                                     .param_count = plugin->param_count,
                                     .run_job = plugin_run,
                                     .plugin = plugin};
    for (uint32_t i = 0; i < plugin->param_count; i++) {
        const struct inlinesim_param *param = &plugin->params[i];
        loaded->params[i] =
            (struct param){param->name, param->whole ? PARAM_INTEGER : PARAM_REAL, param->initial, param->min,
                           param->max,  .help = param->help ? param->help : ""};
    }
    return loaded;
}

const struct policy *plugin_load(const char *path, struct error *err)
{
    /* Only the file that was named: a bare name would be looked for among the system's libraries. */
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
    void *plugin = NULL;
    g_module_symbol(module, "inlinesim_plugin", &plugin);
    if (!check(plugin, path, err))
        return NULL;
    /* Settings point to it, so it is kept with the module, which is never unloaded. */
    if (!g_dataset_get_data(module, path))
        g_dataset_set_data(module, path, adapt(plugin, path));
    return g_dataset_get_data(module, path);
}
