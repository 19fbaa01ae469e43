#include "cli/arguments/suite.h"

#include "cli/progress.h"
#include "notebooks-export/suite/tables.h"

bool suite_arguments_open(struct members *members, const struct inputs *inputs,
                          const struct common_options *common, struct error *err)
{
    *members = (struct members){.paths = g_ptr_array_ref(inputs->suite),
                                .jobs = common->jobs,
                                .meter = progress_watch(),
                                .warn = warn_all};
    return members_resolve(members, inputs, err);
}

void suite_arguments_print(GString *out, json_t *result, const struct common_options *common)
{
    if (common->format == FORMAT_JSON)
        json_append(out, json_incref(result));
    else
        rows_csv(out, json_object_get(result, common->means ? "means" : "results"));
}
