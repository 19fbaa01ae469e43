/* A folder that `tune` or `export` wrote, as a policy. */
#ifndef SIM_STUDY_RESULT_SETTING_H
#define SIM_STUDY_RESULT_SETTING_H

#include "inliner/setting.h"

/* What `tune` writes for a suite, in the place of an origin. */
#define SUITE_TUNING_FILE "suite.json"
#define SUITE_TUNING_FORMAT "inlinesim-suite"
enum { SUITE_TUNING_VERSION = 1 };

/* Whether a policy's name is a folder's. A built-in policy wins over a folder of its name. */
bool result_folder_named(const char *name);

/* Reads the setting of a result's folder, and names it after the folder. To be freed; NULL on failure. */
struct named_setting *result_setting_open(const char *folder, struct error *err);

#endif
