#include "notebooks-export/results/features.h"

#include "notebooks-export/results/run.h"
#include "sim/stepping/examples.h"

static ColumnArray *make_columns(void)
{
    static const struct column names[] = {
        {.key = "module"}, {.key = "caller"}, {.key = "callee"}, {.key = "context"}};
    static const struct column outcomes[] = {
        {.key = "inlined"}, {.key = "reason"}, {.key = "cleanup_inlined"}};
    static const struct column endings[] = {
        {.key = "file"}, {.key = "outcome"}, {.key = "outcome_step"}, {.key = "outcome_reason"}};
    ColumnArray *columns = array_new(ColumnArray);
    array_append(columns, names, G_N_ELEMENTS(names));
    for (int i = 0; i < FEATURE_COUNT; i++) {
        /* Users' scripts rely on the order of the columns, which has the outcomes here. */
        if (i == INLINESIM_LOOP_DEPTH)
            array_append(columns, outcomes, G_N_ELEMENTS(outcomes));
        array_push(columns, (struct column){.key = feature_names[i]});
    }
    return array_append(columns, endings, G_N_ELEMENTS(endings));
}

struct sheet {
    GString *out;
    const struct column *columns;
};

static void add_row(void *data, const struct example *example)
{
    const struct sheet *sheet = data;
    const struct label *label = &example->label;
    json_auto_t *row =
        json_pack("{so so so so so si ss si ss ss ss}", "module", json_text(example->module), "caller",
                  json_text(example->caller), "callee", json_text(example->callee), "context",
                  json_text(example->context), "file", json_text_or_null(example->file), "inlined",
                  label->inlined, "reason", reason_name(label->reason), "cleanup_inlined",
                  label->inliner == BY_CGSCC, "outcome", inliner_word(label->inliner), "outcome_step",
                  lto_step_word(label->step), "outcome_reason", reason_name(label->last_reason));
    for (unsigned f = 0; f < FEATURE_COUNT; f++)
        json_object_set_new(row, feature_names[f], json_figure(example->features[f]));
    table_csv_row(sheet->out, sheet->columns, row);
}

void features_csv(GString *out, const struct runner *runner)
{
    g_autoptr(ColumnArray) columns = make_columns();
    struct sheet sheet = {out, array_terminated(columns)};
    table_csv_header(out, sheet.columns);
    examples_each(runner, add_row, &sheet);
}
