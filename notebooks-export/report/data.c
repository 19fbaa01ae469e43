/* The contexts and the functions, and all the parts together. */
#include "notebooks-export/report/data.h"

#include "sim/analysis/reading.h"
#include "sim/analysis/stack_use.h"

static int widest_first(const void *a, const void *b, void *data)
{
    const struct context_outcome *contexts = data;
    return COMPARE(contexts[*(const uint32_t *)b].samples, contexts[*(const uint32_t *)a].samples);
}

/* An index into the page's `fates`, or -1. */
static int context_fate(const struct context_outcome *context)
{
    static const int fates[] = {
        [BY_POLICY] = FATE_POLICY, [BY_CGSCC] = FATE_CGSCC, [BY_NEITHER] = FATE_CALLED};
    return context->call ? fates[context->inliner] : -1;
}

/* The sort is stable, and no context has more samples than its parent, so parents stay in front. */
static void add_contexts(json_t *data, const struct outcomes *outcomes, struct page_names *names,
                         unsigned most)
{
    const struct profile *profile = names->graph->profile;
    struct context_outcome *contexts = outcomes->contexts;
    g_autoptr(Uint32Array) order = array_new(Uint32Array);
    for (uint32_t c = 0; c < profile->context_count; c++)
        if (c == ROOT_CONTEXT || contexts[c].samples > 0)
            array_push(order, c);
    array_sort_with_data(order, widest_first, contexts);

    g_autofree int *row_of = g_new0(int, profile->context_count);
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(order->len, most); i++) {
        uint32_t c = order->at[i];
        const struct context *context = &profile->contexts[c];
        row_of[c] = (int)i;
        json_array_append_new(rows,
                              json_pack("[iio ooo iii]", i ? row_of[context->parent] : -1,
                                        i ? page_profile_name(names, context->name) : -1,
                                        json_location(context->location), json_figure(contexts[c].samples),
                                        json_figure(contexts[c].own_samples),
                                        json_figure(round(contexts[c].calls)), context_fate(&contexts[c]),
                                        contexts[c].step, contexts[c].call ? (int)contexts[c].reason : -1));
    }
    json_object_set_new(data, "contexts", rows);
    json_object_set_new(data, "contexts_left_out", json_integer(order->len - MIN(order->len, most)));
}

static double weight_of(const struct function_growth *growth, const struct callee_share *shares)
{
    return MAX(MAX(growth->bytes, growth->bytes_before), shares[growth->function].text_bytes);
}

static int largest_first(const void *a, const void *b, void *shares)
{
    return COMPARE(weight_of(b, shares), weight_of(a, shares));
}

/*
 * The functions that have a body in the baseline or in this build, and those that are only inlined or called.
 */
static FunctionGrowthArray *list_functions(const struct findings *findings)
{
    uint32_t count = findings->overview->runner->testbed->program->function_count;
    FunctionGrowthArray *list = array_copy(findings->overview->function_growth);
    g_autofree bool *listed = g_new0(bool, count + 1);
    for (guint i = 0; i < list->len; i++)
        listed[list->at[i].function] = true;
    for (uint32_t f = 0; f < count; f++)
        if (!listed[f] &&
            (round(findings->shares[f].text_bytes) != 0 || round(findings->shares[f].calls) != 0))
            array_push(list, (struct function_growth){.function = f});
    array_sort_with_data(list, largest_first, findings->shares);
    return list;
}

/* Frees `parts`, which may be NULL. */
static json_t *parts_json(StackPartArray *parts, struct page_names *names)
{
    json_t *rows = json_array();
    for (guint i = 0; parts && i < parts->len; i++) {
        const struct stack_part *part = &parts->at[i];
        json_array_append_new(
            rows, json_pack("[io]", page_function(names, part->function), json_figure(part->bytes)));
    }
    g_clear_pointer(&parts, array_unref);
    return rows;
}

static json_t *function_json(const struct findings *findings, const struct function_growth *growth,
                             struct page_names *names)
{
    const struct program *program = names->graph->program;
    const struct function *facts = &program->functions[growth->function];
    const struct callee_share *share = &findings->shares[growth->function];
    int name = page_function(names, growth->function);
    int module = page_text(names, function_defined(facts) ? program->modules[facts->module].name : NULL);
    double frame = stack_frame_bytes(findings->overview->runner, growth->function);
    json_t *parts = parts_json(
        frame < LARGE_FRAME ? NULL : stack_frame_parts(findings->overview->runner, growth->function), names);
    return json_pack("[ii ooooo oo]", name, module, json_figure(round(growth->bytes_before)),
                     json_figure(round(growth->bytes)),
                     json_figure(round(runner_function(findings->overview->runner, growth->function).calls)),
                     json_figure(round(share->text_bytes)), json_figure(round(share->calls)),
                     json_figure(frame), parts);
}

static void add_functions(json_t *data, const struct findings *findings, struct page_names *names,
                          unsigned most)
{
    g_autoptr(FunctionGrowthArray) list = list_functions(findings);
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(list->len, most); i++)
        json_array_append_new(rows, function_json(findings, &list->at[i], names));
    json_object_set_new(data, "functions", rows);
    json_object_set_new(data, "functions_left_out", json_integer(list->len - MIN(list->len, most)));
}

json_t *report_data(const struct report_source *source, unsigned rows)
{
    const struct findings *findings = source->findings;
    json_t *data = json_object();
    g_auto(PageNames) names =
        page_names_start(data, runner_graph(findings->overview->runner), source->raw_names);
    /*
     * The page numbers overloads in the order in which they are first named. Contexts come first, so the
     * hottest gets #1.
     */
    add_contexts(data, findings->overview->outcomes, &names, rows);
    data_add_calls(data, findings, &names, rows);
    add_functions(data, findings, &names, rows);
    json_object_set_new(data, "deepest_stack", parts_json(stack_deepest(findings->overview->runner), &names));
    data_add_settings(data, source, &names);
    return data;
}
