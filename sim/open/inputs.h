/* What a user asks to open: a profile or a study, the options that go with it, and the settings they make. */
#ifndef SIM_OPEN_INPUTS_H
#define SIM_OPEN_INPUTS_H

#include "sim/open/open.h"
#include "sim/study/study.h"

struct inputs {
    /* What was asked for. The texts must outlive it. */
    const char *profile; /* or the study; NULL makes the settings alone, for no program in particular */
    const char *calibration, *profiled_binary;
    /* The texts of --program, --policy, --set and --llvm. */
    GPtrArray *programs, *specs, *assignments, *llvm_options;
    uint32_t release; /* of LLVM; 0 for the program's own */
    GPtrArray *suite; /* the paths of several studies, in the profile's place; or NULL */
    bool raw_names;
    import_function *import;

    /* What inputs_resolve() makes of it. */
    struct study *study;           /* if one was given; it stands for the files that were not */
    bool own_facts;                /* Whether the program is the study's. */
    const char *study_calibration; /* NULL if it has none that holds for the settings */
    GPtrArray *owned;              /* the study's paths, and the settings of results' folders */
    SettingArray *settings;        /* one for each spec, or the default alone */
    struct runner *runner;         /* if one is put here, it and its testbed are freed with the inputs */
};

/*
 * Inputs with empty lists. Until `import` is replaced, the only programs that they can read are facts files.
 */
struct inputs inputs_new(void);
void inputs_clear(struct inputs *inputs);
typedef struct inputs Inputs;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

/* Adds one LLVM option or several, spelled as in a compiler's or a linker's command. */
void inputs_add_llvm(struct inputs *inputs, const char *text);

/* What caused a failure: a file, or an option that the user typed. */
enum input_fault { NO_FAULT, FAULT_IN_FILE, FAULT_IN_OPTION };

/* Opens the study, if there is one, and makes the settings. It loads no profile. */
enum input_fault inputs_resolve(struct inputs *inputs, GPtrArray *warnings, struct error *err);

/* Fills `other` with the same options, for another study. A --program is not carried over. */
bool inputs_for_study(struct inputs *other, const struct inputs *inputs, const char *path,
                      GPtrArray *warnings, struct error *err);

/*
 * The default setting of a spec's NAME. For a result's folder, `owned` gets the named setting, to be freed.
 */
enum input_fault spec_default(const char *spec, struct setting *setting, GPtrArray *owned, struct error *err);

/*
 * Makes a setting from a spec, once the inputs are resolved. A --set is skipped if the policy lacks its key.
 */
enum input_fault inputs_make_setting(const struct inputs *inputs, const char *spec, struct setting *setting,
                                     GPtrArray *owned, struct error *err);

/* Applies the study's options, then --llvm and --set, to a policy's default. */
enum input_fault inputs_apply(const struct inputs *inputs, struct setting *setting, struct error *err);

/* Applies the study's options alone. */
bool inputs_apply_study(const struct inputs *inputs, struct setting *setting, struct error *err);

static inline struct setting *inputs_setting(const struct inputs *inputs, unsigned index)
{
    return &inputs->settings->at[index];
}

struct input_files inputs_files(const struct inputs *inputs);

/* Loads the files. The warnings are of what would make the results misleading. NULL on failure. */
struct testbed *inputs_open(const struct inputs *inputs, GPtrArray *warnings, struct error *err);

#endif
