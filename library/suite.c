#include "library/call.h"
#include "library/result.h"
#include "library/table.h"
#include "notebooks-export/suite/text.h"
#include "sim/suite/paths.h"

struct inlinesim_suite {
    struct suite *suite;
};

struct inlinesim_suite *inlinesim_suite_new(const char *const *paths, const char *const *policies)
{
    LIBRARY_CALL;
    if (!paths || !*paths || !policies || !*policies)
        return LIBRARY_FAIL("a suite needs a study and a policy");
    g_autoptr(GPtrArray) studies = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++)
        if (!suite_add_path(studies, *paths, library_error()))
            return NULL;
    if (!suite_check_distinct(studies, library_error()))
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (; *policies; policies++)
        g_ptr_array_add(names, g_strdup(*policies));
    struct inlinesim_suite *suite = g_new(struct inlinesim_suite, 1);
    suite->suite = suite_new(studies, names, names->len > 1);
    return suite;
}

void inlinesim_suite_free(struct inlinesim_suite *suite)
{
    LIBRARY_CALL;
    if (suite)
        suite_free(suite->suite);
    g_free(suite);
}

const char *inlinesim_suite_study(const struct inlinesim_suite *suite, size_t study)
{
    return suite && study < suite->suite->studies->len ? suite->suite->studies->pdata[study] : NULL;
}

int inlinesim_suite_enter(struct inlinesim_suite *suite, size_t study, size_t policy,
                          const struct inlinesim_result *result)
{
    if (!result || !inlinesim_suite_study(suite, study) || policy >= suite->suite->settings->len) {
        error_format(library_error(), NULL, 0,
                     "there is no result, or no study %zu or policy %zu to enter it for", study, policy);
        return -1;
    }
    *suite_totals(suite->suite, study, policy) = result->totals;
    double *errors = suite->suite->errors[study];
    for (enum measure measure = 0; measure < MEASURES; measure++)
        errors[measure] = MAX(errors[measure], result->errors[measure]);
    return 0;
}

struct inlinesim_table *inlinesim_suite_read(const struct inlinesim_suite *suite, const char *field)
{
    LIBRARY_CALL;
    if (!suite || !field)
        return LIBRARY_FAIL("a suite and a field are needed");
    if (g_str_equal(field, "results"))
        return table_of(suite_rows(suite->suite));
    if (g_str_equal(field, "means"))
        return table_of(suite_means(suite->suite));
    if (g_str_equal(field, "studies"))
        return table_of(suite_studies(suite->suite));
    if (!g_str_equal(field, "text"))
        return LIBRARY_FAIL("a suite has results, means, studies and text, but no \"%s\"", field);
    g_autoptr(GString) text = g_string_new(NULL);
    suite_rows_text(text, suite->suite, NULL, (struct display){0});
    suite_means_text(text, suite->suite, NULL, (struct display){0});
    return table_of(json_pack("{so}", "text", json_text(text->str)));
}
