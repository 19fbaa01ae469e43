/* The notebook's data: one row for each observation, and one column for each variable. */
#include "notebooks-export/report/notebook.h"

#include "notebooks-export/results/run.h"
#include "notebooks-export/short_name.h"
#include "sim/analysis/attribution.h"
#include "sim/fates.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static GArray *columns_named(const char *const *keys)
{
    GArray *columns = g_array_new(TRUE, TRUE, sizeof(struct column));
    for (; *keys; keys++)
        g_array_append_vals(columns, &(struct column){.key = *keys}, 1);
    return columns;
}

/* Takes the columns and the rows. */
static void write_table(GString *out, GArray *columns, json_t *rows)
{
    table_csv(out, ELEMENTS(columns, struct column), rows);
    g_array_unref(columns);
    json_decref(rows);
}

static json_t *label_of(const struct notebook_source *source, const char *name)
{
    g_autofree char *label = short_name(name, source->raw_names);
    return json_text(label);
}

static void write_inputs(GString *out, const struct notebook_source *source)
{
    json_auto_t *header = result_header(source->survey->runner->testbed, "notebook");
    json_t *row = json_object_get(header, "inputs");
    json_object_set(row, "schema", json_object_get(header, "schema"));
    write_table(out,
                columns_named(COLUMNS("schema", "profile", "profile_kind", "facts", "samples", "matched")),
                json_pack("[O]", row));
}

static void write_settings(GString *out, const struct notebook_source *source)
{
    GArray *columns = columns_named(COLUMNS("policy", "series", "is_default", "frontier", "flags", "advice"));
    result_figure_columns(columns);
    write_table(out, columns, survey_point_rows(source->survey, source->recipes));
}

static void write_grid(GString *out, const struct notebook_source *source)
{
    const struct survey *survey = source->survey;
    json_t *rows = json_array();
    for (guint i = 0; i < survey->points->len; i++) {
        if (survey_point(survey, i)->series != SERIES_GRID)
            continue;
        json_t *row = result_figures(&survey->totals[i]);
        for (unsigned axis = 0; axis < SURVEY_AXES; axis++) {
            const struct param *param = sweep_axis(survey->grid, axis)->param;
            double value = sweep_value(survey->grid, json_array_size(rows), axis);
            g_autofree char *word = param_format(param, value);
            json_object_set_new(row, param->name,
                                isnan(value) || param->kind == PARAM_WORD ? json_text(word)
                                                                          : json_figure(value));
        }
        json_array_append_new(rows, row);
    }
    GArray *columns = columns_named(
        COLUMNS(sweep_axis(survey->grid, 0)->param->name, sweep_axis(survey->grid, 1)->param->name));
    result_figure_columns(columns);
    write_table(out, columns, rows);
}

static void write_bound(GString *out, const struct notebook_source *source)
{
    write_table(out, columns_named(COLUMNS("ir_growth", "calls_removed")), survey_bound_rows(source->survey));
}

/* Row by row: a profile can have millions of contexts. */
static void write_contexts(GString *out, const struct notebook_source *source)
{
    const struct profile *profile = source->survey->runner->plan->graph->profile;
    g_autofree struct context_fate *fates = fates_of(source->survey->runner);
    g_autoptr(GArray) columns =
        columns_named(COLUMNS("id", "parent", "depth", "location", "samples", "own_samples", "calls", "fate",
                              "reason", "label", "name"));
    json_auto_t *labels = json_array();
    for (uint32_t n = 0; n < profile->name_count; n++)
        json_array_append_new(labels, label_of(source, profile->names[n].text));
    table_csv_header(out, ELEMENTS(columns, struct column));
    for (uint32_t c = 1; c < profile->context_count; c++) {
        const struct context *context = &profile->contexts[c];
        const struct context_fate *fate = &fates[c];
        json_auto_t *row = json_pack(
            "{sI sI sI so so so so ss ss sO so}", "id", (json_int_t)c, "parent", (json_int_t)context->parent,
            "depth", (json_int_t)fate->depth, "location", json_location(context->location), "samples",
            json_figure(fate->samples), "own_samples", json_figure(fate->own_samples), "calls",
            json_figure(round(fate->calls)), "fate", fate_name(fate->fate), "reason",
            fate->reason == REASON_COUNT ? "" : reason_name(fate->reason), "label",
            json_array_get(labels, context->name), "name", json_text(profile->names[context->name].text));
        table_csv_row(out, ELEMENTS(columns, struct column), row);
    }
}

static json_t *function_row(const struct notebook_source *source, uint32_t index)
{
    const struct program *program = source->survey->runner->plan->graph->program;
    const struct function *function = &program->functions[index];
    return json_pack("{sososo}", "label", label_of(source, function->name), "name", json_text(function->name),
                     "module", json_text(program->modules[function->module].name));
}

static void write_functions(GString *out, const struct notebook_source *source)
{
    g_autoptr(GArray) list = growth_by_function(source->survey->runner);
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct function_growth *growth = &ELEMENTS(list, struct function_growth)[i];
        json_t *row = function_row(source, growth->function);
        json_object_set_new(row, "text_bytes_before", json_figure(round(growth->bytes_before)));
        json_object_set_new(row, "text_bytes", json_figure(round(growth->bytes)));
        json_object_set_new(row, "inlined", json_figure(growth->inlined));
        json_array_append_new(rows, row);
    }
    write_table(
        out, columns_named(COLUMNS("label", "text_bytes_before", "text_bytes", "inlined", "module", "name")),
        rows);
}

static void write_callees(GString *out, const struct notebook_source *source)
{
    g_autoptr(GArray) list = growth_by_callee(source->survey->runner->plan);
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct callee_growth *growth = &ELEMENTS(list, struct callee_growth)[i];
        json_t *row = function_row(source, growth->function);
        json_object_set_new(row, "copies", json_figure(growth->copies));
        json_object_set_new(row, "ir_added", json_figure(growth->ir_growth));
        json_object_set_new(row, "calls_removed", json_figure(round(growth->calls_removed)));
        json_array_append_new(rows, row);
    }
    write_table(out, columns_named(COLUMNS("label", "copies", "ir_added", "calls_removed", "module", "name")),
                rows);
}

static void write_decisions(GString *out, const struct notebook_source *source)
{
    result_csv(out, source->survey->runner);
}

const struct notebook_table notebook_tables[] = {
    {"inputs.csv", write_inputs},   {"settings.csv", write_settings},   {"grid.csv", write_grid},
    {"bound.csv", write_bound},     {"contexts.csv", write_contexts},   {"functions.csv", write_functions},
    {"callees.csv", write_callees}, {"decisions.csv", write_decisions}, {0},
};
