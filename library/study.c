#include "library/study.h"

#include "folder/guarded.h"
#include "library/call.h"

/* The most idle runners that a study keeps. Each holds a whole run in memory. */
enum { MOST_IDLE = 8 };

static void clear_study(void *data)
{
    struct inlinesim_study *study = data;
    for (guint i = 0; i < study->idle->len; i++)
        runner_free(study->idle->pdata[i]);
    g_ptr_array_unref(study->idle);
    testbed_free(study->testbed);
    inputs_clear(&study->inputs);
    g_ptr_array_unref(study->texts);
    g_ptr_array_unref(study->files);
    g_free(study->warnings);
    g_mutex_clear(&study->lock);
}

static char *keep(struct inlinesim_study *study, char *text)
{
    g_ptr_array_add(study->texts, text);
    return text;
}

/* Paths are made absolute, since an export reads the profile again, perhaps after a chdir(). */
static char *keep_path(struct inlinesim_study *study, const char *path)
{
    g_autofree char *here = g_get_current_dir();
    bool stays = g_path_is_absolute(path) || g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_EXISTS);
    char *kept = keep(study, stays ? g_strdup(path) : g_build_filename(here, path, NULL));
    guarded_add(study->files, kept);
    return kept;
}

static bool take_option(struct inlinesim_study *study, const char *option, struct error *err)
{
    struct inputs *inputs = &study->inputs;
    const char *equals = strchr(option, '='), *value = equals ? equals + 1 : "";
    if (g_str_has_prefix(option, "--program="))
        g_ptr_array_add(inputs->programs, keep_path(study, value));
    else if (g_str_has_prefix(option, "--set="))
        g_ptr_array_add(inputs->assignments, keep(study, g_strdup(value)));
    else if (g_str_has_prefix(option, "--llvm="))
        inputs_add_llvm(inputs, value);
    else if (g_str_has_prefix(option, "--calibration="))
        inputs->calibration = keep_path(study, value);
    else if (g_str_has_prefix(option, "--profiled-binary="))
        inputs->profiled_binary = keep_path(study, value);
    else
        return error_set(
            err,
            "\"%s\" is none of --program=, --set=, --llvm=, --calibration= and --profiled-binary=", option);
    return true;
}

static bool load(struct inlinesim_study *study, const char *const *options, struct error *err)
{
    for (; options && *options; options++)
        if (!take_option(study, *options, err))
            return false;
    g_autoptr(GPtrArray) warnings = warnings_new();
    if (inputs_resolve(&study->inputs, warnings, err) != NO_FAULT)
        return false;
    study->testbed = inputs_open(&study->inputs, warnings, err);
    study->warnings = library_lines(warnings);
    return study->testbed;
}

struct inlinesim_study *inlinesim_open(const char *path, const char *const *options)
{
    LIBRARY_CALL;
    if (!path)
        return LIBRARY_FAIL("no path was given");
    struct inlinesim_study *study = g_atomic_rc_box_new0(struct inlinesim_study);
    study->inputs = inputs_new();
    study->texts = g_ptr_array_new_with_free_func(g_free);
    study->files = g_ptr_array_new_with_free_func(g_free);
    study->idle = g_ptr_array_new();
    g_mutex_init(&study->lock);
    study->inputs.profile = keep_path(study, path);
    if (load(study, options, library_error()))
        return study;
    inlinesim_close(study);
    return NULL;
}

const char *inlinesim_study_warnings(const struct inlinesim_study *study)
{
    return study ? study->warnings : "";
}

void inlinesim_close(struct inlinesim_study *study)
{
    LIBRARY_CALL;
    if (study)
        g_atomic_rc_box_release_full(study, clear_study);
}

struct inlinesim_study *study_hold(struct inlinesim_study *study)
{
    return g_atomic_rc_box_acquire(study);
}

struct runner *study_take_runner(struct inlinesim_study *study)
{
    g_mutex_lock(&study->lock);
    struct runner *runner =
        study->idle->len ? g_ptr_array_steal_index(study->idle, study->idle->len - 1) : NULL;
    g_mutex_unlock(&study->lock);
    runner = runner ? runner : runner_new(study->testbed);
    runner->detail = DETAIL_TOTALS;
    return runner;
}

void study_give_back(struct inlinesim_study *study, struct runner *runner)
{
    g_mutex_lock(&study->lock);
    if (study->idle->len < MOST_IDLE)
        g_ptr_array_add(study->idle, g_steal_pointer(&runner));
    g_mutex_unlock(&study->lock);
    runner_free(runner);
}
