#include "cli/backends/backends.h"

/* The first that matches is taken. clang matches everything, so it comes last. */
static const struct toolchain *const toolchains[] = {
    &toolchain_rustc,
    &toolchain_clang,
};

const struct toolchain *toolchain_of_command(const char *command, const char *sources)
{
    for (size_t i = 0; i < G_N_ELEMENTS(toolchains); i++)
        if (toolchains[i]->recognises_build(command, sources))
            return toolchains[i];
    g_assert_not_reached();
}

const struct toolchain *toolchain_of_version(const char *version)
{
    for (size_t i = 0; i < G_N_ELEMENTS(toolchains); i++)
        if (g_str_has_prefix(version, toolchains[i]->version_prefix))
            return toolchains[i];
    g_assert_not_reached();
}
