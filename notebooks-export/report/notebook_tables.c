/* The notebook's data: one row for each observation, and one column for each variable. */
#include "notebooks-export/report/notebook.h"

#include "callgraph/support/demangle.h"
#include "notebooks-export/results/run.h"
#include "sim/analysis/attribution.h"
#include "sim/analysis/final_calls.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static ColumnArray *columns_named(const char *const *keys)
{
    ColumnArray *columns = array_new(ColumnArray);
    for (; *keys; keys++)
        array_push(columns, (struct column){.key = *keys});
    return columns;
}

/* Frees the columns and the rows. */
static void write_table(GString *out, ColumnArray *columns, json_t *rows)
{
    table_csv(out, array_terminated(columns), rows);
    array_unref(columns);
    json_decref(rows);
}

static json_t *label_of(const struct notebook_source *source, const char *name)
{
    g_autofree char *label = short_name(name, source->raw_names);
    return json_text(label);
}

/* Demangling is slow, so `labels` caches the results. */
static json_t *kept_label(const struct notebook_source *source, json_t *labels, const json_t *name)
{
    if (!json_object_get(labels, json_string_value(name)))
        json_object_set_new(labels, json_string_value(name), label_of(source, json_string_value(name)));
    return json_object_get(labels, json_string_value(name));
}

static void write_inputs(GString *out, const struct notebook_source *source)
{
    json_auto_t *header = result_header(source->overview->runner->testbed, "notebook");
    json_t *row = json_object_get(header, "inputs");
    json_object_set(row, "schema", json_object_get(header, "schema"));
    write_table(out,
                columns_named(COLUMNS("schema", "profile", "profile_kind", "facts", "samples", "matched")),
                json_pack("[O]", row));
}

static void write_settings(GString *out, const struct notebook_source *source)
{
    ColumnArray *columns =
        columns_named(COLUMNS("policy", "series", "is_default", "frontier", "flags", "advice"));
    result_figure_columns(columns);
    write_table(out, columns, overview_point_rows(source->overview, source->recipes));
}

static void write_grid(GString *out, const struct notebook_source *source)
{
    const struct overview *overview = source->overview;
    json_t *rows = json_array();
    for (guint i = 0; i < overview->points->len; i++) {
        if (overview_point(overview, i)->series != SERIES_GRID)
            continue;
        json_t *row = result_figures(&overview->totals[i]);
        for (unsigned axis = 0; axis < OVERVIEW_AXES; axis++) {
            const struct param *param = sweep_axis(overview->grid, axis)->param;
            double value = sweep_value(overview->grid, json_array_size(rows), axis);
            g_autofree char *word = param_format(param, value);
            json_object_set_new(row, param->name,
                                isnan(value) || param->kind == PARAM_WORD ? json_text(word)
                                                                          : json_figure(value));
        }
        json_array_append_new(rows, row);
    }
    ColumnArray *columns = columns_named(
        COLUMNS(sweep_axis(overview->grid, 0)->param->name, sweep_axis(overview->grid, 1)->param->name));
    result_figure_columns(columns);
    write_table(out, columns, rows);
}

static void write_bound(GString *out, const struct notebook_source *source)
{
    write_table(out, columns_named(COLUMNS("ir_growth", "calls_removed")),
                overview_bound_rows(source->overview));
}

/* Each row is written and freed in turn, as a profile can have millions of contexts. */
static void write_contexts(GString *out, const struct notebook_source *source)
{
    const struct profile *profile = runner_graph(source->overview->runner)->profile;
    g_autoptr(ColumnArray) columns =
        columns_named(COLUMNS("id", "parent", "depth", "location", "samples", "own_samples", "calls", "fate",
                              "reason", "label", "name"));
    json_auto_t *labels = json_array();
    for (uint32_t n = 0; n < profile->name_count; n++)
        json_array_append_new(labels, label_of(source, profile->names[n].text));
    table_csv_header(out, array_terminated(columns));
    for (uint32_t c = 1; c < profile->context_count; c++) {
        const struct context *context = &profile->contexts[c];
        const struct context_outcome *outcome = &source->overview->outcomes->contexts[c];
        json_auto_t *row = json_pack(
            "{sI sI sI so so so so ss ss sO so}", "id", (json_int_t)c, "parent", (json_int_t)context->parent,
            "depth", (json_int_t)outcome->depth, "location", json_location(context->location), "samples",
            json_figure(outcome->samples), "own_samples", json_figure(outcome->own_samples), "calls",
            json_figure(round(outcome->calls)), "fate", context_outcome_word(outcome), "reason",
            outcome->call ? reason_name(outcome->reason) : "", "label", json_array_get(labels, context->name),
            "name", json_text(profile->names[context->name].text));
        table_csv_row(out, array_terminated(columns), row);
    }
}

/* The steps have a file of their own, since the columns of contexts.csv are fixed, with the name last. */
static void write_steps(GString *out, const struct notebook_source *source)
{
    const struct context_outcome *outcomes = source->overview->outcomes->contexts;
    g_autoptr(ColumnArray) columns = columns_named(COLUMNS("id", "step"));
    table_csv_header(out, array_terminated(columns));
    for (uint32_t c = 1; c < runner_graph(source->overview->runner)->profile->context_count; c++) {
        json_auto_t *row = json_pack("{sI ss}", "id", (json_int_t)c, "step",
                                     outcomes[c].call ? lto_step_word(outcomes[c].step) : "");
        table_csv_row(out, array_terminated(columns), row);
    }
}

static json_t *function_row(const struct notebook_source *source, uint32_t index)
{
    const struct program *program = runner_graph(source->overview->runner)->program;
    const struct function *function = &program->functions[index];
    return json_pack("{sososo}", "label", label_of(source, function->name), "name", json_text(function->name),
                     "module", json_text(program->modules[function->module].name));
}

static void write_functions(GString *out, const struct notebook_source *source)
{
    const FunctionGrowthArray *list = source->overview->function_growth;
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct function_growth *growth = &list->at[i];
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
    const CalleeGrowthArray *list = source->overview->callee_growth;
    json_t *rows = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct callee_growth *growth = &list->at[i];
        json_t *row = function_row(source, growth->function);
        json_object_set_new(row, "copies", json_figure(growth->copies));
        json_object_set_new(row, "ir_added", json_figure(growth->ir_growth));
        json_object_set_new(row, "calls_removed", json_figure(round(growth->calls_removed)));
        json_array_append_new(rows, row);
    }
    write_table(out, columns_named(COLUMNS("label", "copies", "ir_added", "calls_removed", "module", "name")),
                rows);
}

static void write_calls(GString *out, const struct notebook_source *source)
{
    g_autoptr(FinalCallArray) calls = final_calls(source->overview->outcomes);
    g_autoptr(ColumnArray) columns = columns_named(
        COLUMNS("count", "label", "caller_label", "outcome", "step", "reason", "called_copies",
                "inlined_copies", "file", "line", "column", "module", "callee", "caller", "context"));
    json_auto_t *labels = json_object();
    table_csv_header(out, array_terminated(columns));
    for (guint i = 0; i < calls->len; i++) {
        const struct final_call *call = &calls->at[i];
        json_auto_t *row = result_decision(call->last);
        json_object_update_new(
            row, json_pack("{so sO sO ss ss ss sI sI}", "count", json_figure((double)call->count), "label",
                           kept_label(source, labels, json_object_get(row, "callee")), "caller_label",
                           kept_label(source, labels, json_object_get(row, "caller")), "outcome",
                           fate_word(call->fate), "step", lto_step_word(call->step), "reason",
                           reason_name(call->reason), "called_copies", (json_int_t)call->called_copies,
                           "inlined_copies", (json_int_t)call->inlined_copies));
        table_csv_row(out, array_terminated(columns), row);
    }
}

static void write_decisions(GString *out, const struct notebook_source *source)
{
    result_csv(out, source->overview->runner);
}

const struct notebook_table notebook_tables[] = {
    {"inputs.csv", write_inputs},
    {"settings.csv", write_settings},
    {"grid.csv", write_grid},
    {"bound.csv", write_bound},
    {"contexts.csv", write_contexts},
    {"steps.csv", write_steps},
    {"functions.csv", write_functions},
    {"callees.csv", write_callees},
    {"decisions.csv", write_decisions},
    {"calls.csv", write_calls},
    {0},
};
