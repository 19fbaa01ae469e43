/* What a real build needs in order to follow a run, and where it will not. */
#ifndef SIM_EXPORT_EXPORT_H
#define SIM_EXPORT_EXPORT_H

#include "sim/export/flags.h"
#include "sim/export/levels.h"
#include "sim/export/replay.h"
#include "sim/testbed.h"

#define CALLS_FILE "calls.txt"
#define PLAN_PROFILE "plan.prof"

enum departure_kind {
    DEPARTURE_MISSED,    /* The plan inlines it, and LLVM will not. */
    DEPARTURE_EXTRA,     /* LLVM will inline it, as part of a callee that it visits first. */
    DEPARTURE_PROMOTION, /* The plan promotes it without inlining it, which a profile cannot ask for. */
};

struct departure {
    enum departure_kind kind;
    const char *caller, *callee, *cause;
    char *context;
    double count;
};
DEFINE_ARRAY(DepartureArray, struct departure);

/* The alternatives to LLVM's default that a user might build without any search. */
enum rival {
    RIVAL_NONE,
    RIVAL_NO_PROFILE, /* the user's own build */
    RIVAL_OZ,         /* LLVM's default with the profile, at -Oz in place of the user's level */
    RIVAL_OS,
    RIVALS
};

/* The rivals' names in tune.json, ended by NULL. RIVAL_NONE's is empty. */
extern const char *const rival_names[];

/* The `optimize-for` that gives almost the same code as a rival's level; PARAM_AUTO for any other. */
double rival_level(enum rival rival);

struct export
{
    enum rival rival;
    struct setting for_clang;
    double link_stack_limit; /* for -inline-max-stacksize at the link; infinite for none */
    bool rust; /* rustc takes one replay file for both steps, which is kept in `replays[AT_COMPILE]`. */
    struct profile *profile;            /* NULL if the flags suffice */
    DepartureArray *departures;         /* found by simulating LLVM on that profile */
    size_t planned, missed, extra;      /* inlinings */
    struct replay replays[AT_LINK + 1]; /* for each step */
    struct level_options levels;
    struct level_file level_file;
    bool lto;
    char *calls; /* the plan, the vetoes and the levels as a list of calls; NULL if the flags suffice */
};

/* `force_profile` makes a profile even where flags would do. */
struct export *export_new(const struct runner *runner, bool force_profile);

/* The runner has run LLVM's default. */
struct export *export_of_rival(const struct runner *runner, enum rival rival);

/*
 * Returns the flags for a step, in the format of flags_text(). `folder` holds the replay files and the file
 * of levels. To be freed.
 */
char *export_flags(const struct export *export, const char *profile_path, const char *folder,
                   enum lto_step step);

/*
 * Returns the flags that give a portable setting (setting_is_portable) in any program, with that program's
 * own profile. To be freed.
 */
char *export_portable_flags(const struct setting *setting, enum lto_step step);

void export_free(struct export *export);
typedef struct export Export;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Export, export_free)

#endif
