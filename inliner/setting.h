/* A policy with a value for each parameter: all that one run depends on, besides the inputs. */
#ifndef INLINER_SETTING_H
#define INLINER_SETTING_H

#include "inliner/policy.h"

enum { SETTING_PARAM_LIMIT = COMMON_PARAM_COUNT + POLICY_PARAM_LIMIT };

struct setting {
    const struct policy *policy;
    double values[SETTING_PARAM_LIMIT]; /* the common ones, then the policy's own */
    const DirectiveArray *directives;   /* normalized; a search passes these in place of a list of calls */
    /* A mask of param_bit(): the parameters that setting_set() has set, even to their initial values. */
    uint64_t given;
    const struct named_setting *named; /* if it was given by a name, such as a result's folder; or NULL */
};
DEFINE_ARRAY(SettingArray, struct setting);

/* A setting that is known by a name. It must outlive the settings that point to it. */
struct named_setting {
    const char *name;
    struct setting setting;
};

/* Returns `setting` with every parameter that `over` sets copied into it. Both must have the same policy. */
struct setting setting_overlay(struct setting setting, const struct setting *over);

/* Overlays a named setting on `setting`, and gives the result that name. */
struct setting named_setting_apply(const struct named_setting *named, struct setting setting);

struct setting setting_default(const struct policy *policy);

/* The default of a policy, for the build that another setting describes. */
struct setting setting_default_for(const struct policy *policy, const struct setting *other);

uint32_t setting_param_count(const struct setting *setting);
const struct param *setting_param(const struct setting *setting, uint32_t index);

/* The index of a key, whatever its case, and with '_' for '-'. NONE, with an error, if it is unknown. */
uint32_t setting_find(const struct setting *setting, const char *key, struct error *err);

/* The index of the parameter for one of LLVM's options, with or without its value; NONE if there is none. */
uint32_t setting_find_llvm(const struct setting *setting, const char *option);

void setting_set(struct setting *setting, uint32_t index, double value);

/* Returns the common parameters that the setting gives explicitly, as a mask of param_bit(). */
uint64_t setting_given(const struct setting *setting);

/* Applies one "KEY=VALUE". */
bool setting_assign(struct setting *setting, const char *assignment, struct error *err);

/* Whether both describe the same build: its level, LTO and so on. */
bool setting_same_build(const struct setting *a, const struct setting *b);

/* Returns the setting without max-bloat and max-frame, for which LLVM has no options. */
struct setting setting_without_limits(const struct setting *setting);

/*
 * Whether the setting runs LLVM's own sample loader, which runs again at an LTO link. Every other setting
 * makes its plan only once.
 */
bool setting_runs_loader(const struct setting *setting);

/* The parameter that names its list of calls. */
uint32_t setting_list_param(const struct setting *setting);

/*
 * Whether two settings are certain to give the same plan, because they differ only in what runs after the
 * policy.
 */
bool setting_same_plan(const struct setting *a, const struct setting *b);

/* The NAME of a spec. To be freed. */
char *spec_name(const char *spec);

/* Returns the policy that a spec of the form "NAME[:KEY=VALUE,...]" names. */
const struct policy *spec_policy(const char *spec, struct error *err);
/* Applies a spec's KEY=VALUE pairs to a setting. */
bool setting_apply_spec(struct setting *setting, const char *spec, struct error *err);

/* Applies one of LLVM's options, as LLVM spells it. `modelled` says whether there is a parameter for it. */
bool setting_apply_llvm(struct setting *setting, const char *option, bool *modelled, struct error *err);

/* The NAME in its spec. */
const char *setting_name(const struct setting *setting);

/* The shortest spec that gives this setting. To be freed. */
char *setting_spec(const struct setting *setting);

bool param_parse(const struct param *param, const char *text, double *value, struct error *err);
/* The text that param_parse() reads back. To be freed. */
char *param_format(const struct param *param, double value);

#endif
