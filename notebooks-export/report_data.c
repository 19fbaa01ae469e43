/* C++ names are long and contexts repeat each other, so both are stored once and known by their index. */
#include "notebooks-export/report_data.h"

#include "notebooks-export/results/run.h"
#include "notebooks-export/short_name.h"
#include "sim/analysis/attribution.h"
#include "sim/analysis/frames.h"
#include "sim/fates.h"

#include <string.h>

enum { TOP_SOURCES = 20, LONGEST_NAME = 2000, LONGEST_CHAIN = 100 };

struct page {
    const struct plan *plan;
    bool raw_names;
    json_t *names, *frames;
    GHashTable *name_indexes, *frame_indexes; /* Each holds an index plus one. */
};

/* Takes the text. */
static json_t *spelling(char *text, const char *same_as)
{
    g_autofree char *owned = text;
    if (!g_strcmp0(owned, same_as))
        return json_string("");
    if (g_utf8_strlen(owned, -1) <= LONGEST_NAME)
        return json_string(owned);
    *g_utf8_offset_to_pointer(owned, LONGEST_NAME) = '\0';
    return json_sprintf("%s...", owned);
}

static int name_index(struct page *page, const char *name)
{
    if (!name)
        return -1;
    int known = GPOINTER_TO_INT(g_hash_table_lookup(page->name_indexes, name));
    if (known)
        return known - 1;
    char *brief = short_name(name, page->raw_names), *full = readable_name(name, page->raw_names);
    json_t *third = spelling(readable_name(name, true), full), *second = spelling(full, brief);
    json_array_append_new(page->names, json_pack("[ooo]", spelling(brief, NULL), second, third));
    g_hash_table_insert(page->name_indexes, (char *)name, GSIZE_TO_POINTER(json_array_size(page->names)));
    return (int)json_array_size(page->names) - 1;
}

static int function_index(struct page *page, uint32_t function)
{
    return name_index(page, callee_name(page->plan, function));
}

/* The innermost frame of the chain that leads to a site. */
static int frame_index(struct page *page, uint32_t site)
{
    g_autoptr(GArray) frames = site_frames(page->plan, site, LONGEST_CHAIN);
    int outer = -1;
    for (guint i = frames->len; i-- > 0;) {
        const struct frame *frame = &ELEMENTS(frames, struct frame)[i];
        int name = name_index(page, frame->function);
        uint64_t location = graph_location(page->plan->graph, frame->place);
        const uint64_t fields[] = {(uint64_t)outer, (uint64_t)name, location};
        g_autoptr(GBytes) key = g_bytes_new(fields, sizeof fields);
        int known = GPOINTER_TO_INT(g_hash_table_lookup(page->frame_indexes, key));
        if (!known) {
            json_array_append_new(page->frames, json_pack("[iio]", outer, name, json_location(location)));
            known = (int)json_array_size(page->frames);
            g_hash_table_insert(page->frame_indexes, g_steal_pointer(&key), GINT_TO_POINTER(known));
        }
        outer = known - 1;
    }
    return outer;
}

struct listed {
    struct decision decision;
    bool late;
};

static int hottest_first(const void *a, const void *b)
{
    return COMPARE(((const struct listed *)b)->decision.count, ((const struct listed *)a)->decision.count);
}

/* The same decisions as `run --format csv` has. */
static GArray *all_decisions(const struct runner *runner)
{
    g_autoptr(GArray) early = decisions_list(runner->plan);
    GArray *list = ARRAY_OF(struct listed);
    for (guint i = 0; i < early->len; i++)
        g_array_append_vals(list, &(struct listed){ELEMENTS(early, struct decision)[i], false}, 1);
    for (guint i = 0; i < runner->cleanup->decisions->len; i++) {
        const struct late_decision *late = &ELEMENTS(runner->cleanup->decisions, struct late_decision)[i];
        struct listed listed = {{late->site, late->callee, late->count, late->cost, late->threshold,
                                 .reason = late->reason, .inlined = late->inlined},
                                true};
        if (late->inlined || late->count)
            g_array_append_val(list, listed);
    }
    g_array_sort(list, hottest_first);
    return list;
}

static json_t *figure_or_null(int64_t value)
{
    return json_figure(value == NO_FIGURE ? NAN : (double)value);
}

static void add_decisions(json_t *data, struct page *page, const struct runner *runner, unsigned most)
{
    g_autoptr(GArray) list = all_decisions(runner);
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(list->len, most); i++) {
        const struct listed *listed = &ELEMENTS(list, struct listed)[i];
        const struct decision *decision = &listed->decision;
        const struct place *place = &plan_call(page->plan, decision->site)->place;
        /* In statements of their own, so that the order of the names does not depend on the compiler. */
        int callee = function_index(page, decision->callee);
        int caller = function_index(page, plan_root(page->plan, decision->site));
        int frame = frame_index(page, decision->site), file = name_index(page, place->file);
        json_array_append_new(rows,
                              json_pack("[iii ooo iiii I]", listed->late, decision->inlined, decision->reason,
                                        json_figure((double)decision->count), figure_or_null(decision->cost),
                                        figure_or_null(decision->threshold), callee, caller, frame, file,
                                        (json_int_t)place->line));
    }
    json_object_set_new(data, "decisions", rows);
    json_object_set_new(data, "decisions_left_out", json_integer(list->len - MIN(list->len, most)));
}

static int widest_first(const void *a, const void *b, void *data)
{
    const struct context_fate *fates = data;
    return COMPARE(fates[*(const uint32_t *)b].samples, fates[*(const uint32_t *)a].samples);
}

/* The sort is stable, and no context has more samples than its parent, so parents stay in front. */
static void add_contexts(json_t *data, struct page *page, const struct runner *runner, unsigned most)
{
    const struct profile *profile = page->plan->graph->profile;
    g_autofree struct context_fate *fates = fates_of(runner);
    g_autoptr(GArray) order = ARRAY_OF(uint32_t);
    for (uint32_t c = 0; c < profile->context_count; c++)
        if (c == ROOT_CONTEXT || fates[c].samples > 0)
            g_array_append_val(order, c);
    g_array_sort_with_data(order, widest_first, fates);

    g_autofree int *row_of = g_new0(int, profile->context_count);
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(order->len, most); i++) {
        uint32_t c = ELEMENTS(order, uint32_t)[i];
        const struct context *context = &profile->contexts[c];
        row_of[c] = (int)i;
        json_array_append_new(rows, json_pack("[iio ooo ii]", i ? row_of[context->parent] : -1,
                                              name_index(page, i ? profile->names[context->name].text : NULL),
                                              json_location(context->location), json_figure(fates[c].samples),
                                              json_figure(fates[c].own_samples),
                                              json_figure(round(fates[c].calls)), fates[c].fate,
                                              fates[c].reason == REASON_COUNT ? -1 : (int)fates[c].reason));
    }
    json_object_set_new(data, "contexts", rows);
    json_object_set_new(data, "contexts_left_out", json_integer(order->len - MIN(order->len, most)));
}

static void add_growth(json_t *data, struct page *page, const struct runner *runner)
{
    g_autoptr(GArray) functions = growth_by_function(runner);
    json_t *rows = json_array();
    double others = 0, before = 0, after = 0;
    for (guint i = 0; i < functions->len; i++) {
        const struct function_growth *growth = &ELEMENTS(functions, struct function_growth)[i];
        if (i < TOP_SOURCES && growth->bytes > growth->bytes_before) {
            json_array_append_new(rows, json_pack("[iff]", function_index(page, growth->function),
                                                  growth->bytes_before, growth->bytes));
            continue;
        }
        others++;
        before += growth->bytes_before;
        after += growth->bytes;
    }
    json_object_set_new(data, "functions", rows);
    json_object_set_new(data, "other_functions", json_pack("[fff]", others, before, after));

    g_autoptr(GArray) callees = growth_by_callee(page->plan);
    rows = json_array();
    for (guint i = 0; i < MIN(callees->len, TOP_SOURCES); i++) {
        const struct callee_growth *growth = &ELEMENTS(callees, struct callee_growth)[i];
        json_array_append_new(rows, json_pack("[ifff]", function_index(page, growth->function),
                                              growth->copies, growth->ir_growth, growth->calls_removed));
    }
    json_object_set_new(data, "callees", rows);
}

static json_t *axis_json(const struct axis *axis)
{
    json_t *values = json_array();
    for (guint i = 0; i < axis->values->len; i++) {
        g_autofree char *text = param_format(axis->param, ELEMENTS(axis->values, double)[i]);
        json_array_append_new(values, json_text(text));
    }
    return json_pack("{soso}", "key", json_text(axis->param->name), "values", values);
}

static void add_words(json_t *data)
{
    json_t *reasons = json_array(), *fates = json_array();
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        json_array_append_new(reasons, json_pack("[ss]", reason_name(reason), reason_meaning(reason)));
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        json_array_append_new(fates, json_string(fate_name(fate)));
    json_object_set_new(data, "reasons", reasons);
    json_object_set_new(data, "fates", fates);
}

json_t *report_data(const struct survey *survey, const struct recipe *recipes, bool raw_names, unsigned rows)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) frames =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct page page = {survey->runner->plan, raw_names, json_array(), json_array(), names, frames};
    g_autoptr(GString) inputs = g_string_new(NULL);
    result_describe_inputs(inputs, survey->runner->testbed);
    json_t *data = json_pack("{so so s[oo] so so so}", "inputs", json_text(inputs->str), "points",
                             survey_point_rows(survey, recipes), "axes",
                             axis_json(sweep_axis(survey->grid, 0)), axis_json(sweep_axis(survey->grid, 1)),
                             "bound", survey_bound_rows(survey), "names", page.names, "frames", page.frames);
    add_words(data);
    add_growth(data, &page, survey->runner);
    add_contexts(data, &page, survey->runner, rows);
    add_decisions(data, &page, survey->runner, rows);
    return data;
}
