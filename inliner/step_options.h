/*
 * The LLVM options that the user's build gives one file or one link, and not all: `options` and
 * `link_options` in the facts. They hold for the baseline and the default too, and are never exported.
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

/* Fails, and names the module, unless all its options are such, with valid values. */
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

/* The rules of a run, as they are at a module's compile step or at its link. What the setting sets wins. */
struct rules step_rules(const struct rules *whole, const struct module *module, bool at_link);

#endif
