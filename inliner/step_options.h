/*
 * The LLVM options that the user's build passes to only some files or links: `options` and `link_options` in
 * the facts. They also apply to the baseline and the default, and are never exported.
 */
#ifndef INLINER_STEP_OPTIONS_H
#define INLINER_STEP_OPTIONS_H

#include "inliner/rules.h"
#include "inliner/setting.h"

/*
 * Whether an option such as "-inline-threshold=100" may differ between files, and between the two steps. The
 * CGSCC inliner's thresholds and ThinLTO's import limits may. Any other that setting_find_llvm() knows is
 * simulated only for the whole build.
 */
bool step_option_is_modelled(const char *option);

/*
 * Checks that every module's options pass step_option_is_modelled() and have valid values. An error names the
 * module.
 */
bool step_options_check(const struct program *program, struct error *err);

/* The common parameters that any module's commands set, as a mask of param_bit(). */
uint64_t step_options_params(const struct program *program);

/*
 * Fails, and names the module and the option, if an option in the facts gives another value to a parameter
 * that the setting sets. Clang reads configuration files first, so the build's value would win over an
 * exported one.
 */
bool step_options_allow_export(const struct program *program, const struct setting *setting,
                               struct error *err);

/*
 * Returns the run's rules with the options of a module's compile step or link applied. A parameter that the
 * setting gives overrides those options.
 */
struct rules step_rules(const struct rules *whole, const struct module *module, bool at_link);

#endif
