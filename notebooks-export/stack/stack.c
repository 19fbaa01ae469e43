#include "notebooks-export/stack/stack.h"

#include "sim/analysis/reading.h"
#include "sim/open/warnings.h"

#include <string.h>

enum { FRAMES_SHOWN = 3, SOURCES_SHOWN = 3 };

static json_t *parts_json(const struct runner *runner, const StackPartArray *parts)
{
    json_t *rows = json_array();
    for (guint i = 0; i < parts->len; i++) {
        const struct stack_part *part = &parts->at[i];
        json_array_append_new(rows,
                              json_pack("{so so}", "name", json_text(runner_name(runner, part->function)),
                                        "bytes", json_figure(part->bytes)));
    }
    return rows;
}

void stack_add_frame(json_t *row, const struct runner *runner, uint32_t function)
{
    double bytes = stack_frame_bytes(runner, function);
    json_object_set_new(row, "stack_bytes", json_figure(bytes));
    if (bytes < LARGE_FRAME)
        return;
    g_autoptr(StackPartArray) parts = stack_frame_parts(runner, function);
    json_object_set_new(row, "stack_from", parts_json(runner, parts));
}

static double sum_of(const StackPartArray *parts)
{
    double bytes = 0;
    for (guint i = 0; i < parts->len; i++)
        bytes += parts->at[i].bytes;
    return bytes;
}

json_t *stack_json(const struct runner *runner)
{
    g_autoptr(StackPartArray) deepest = stack_deepest(runner);
    return json_pack("{so so}", "deepest_bytes", json_figure(sum_of(deepest)), "deepest",
                     parts_json(runner, deepest));
}

static int most_bytes_first(const void *a, const void *b)
{
    return COMPARE(number_in(*(json_t *const *)b, "bytes"), number_in(*(json_t *const *)a, "bytes"));
}

static GPtrArray *sorted_rows(const json_t *rows, GCompareFunc order)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(rows); i++)
        g_ptr_array_add(sorted, json_array_get(rows, i));
    g_ptr_array_sort(sorted, order);
    return sorted;
}

static char *name_in(const json_t *row, bool raw_names)
{
    const char *name = json_string_value(json_object_get(row, "name"));
    return short_name(name ? name : "", raw_names);
}

char *stack_sources_text(const json_t *row, bool raw_names)
{
    g_autoptr(GPtrArray) parts = sorted_rows(json_object_get(row, "stack_from"), most_bytes_first);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(parts->len, SOURCES_SHOWN); i++) {
        g_autofree char *bytes = grouped_number(number_in(parts->pdata[i], "bytes")),
                        *name = name_in(parts->pdata[i], raw_names);
        g_string_append_printf(text, "%s%s from %s", i ? ", " : ", of which ", bytes, name);
    }
    return g_string_free(text, FALSE);
}

static void append_frame(GString *out, const struct runner *runner, struct stack_part frame,
                         const char *label, bool raw_names)
{
    json_auto_t *row = json_object();
    stack_add_frame(row, runner, frame.function);
    g_autofree char *name = short_name(runner_name(runner, frame.function), raw_names);
    g_autofree char *bytes = grouped_number(frame.bytes), *sources = stack_sources_text(row, raw_names);
    g_string_append_printf(out, "  %-9s %s has %s bytes%s\n", label, name, bytes, sources);
}

void stack_text(GString *out, const struct runner *runner, struct display display)
{
    g_autoptr(StackPartArray) frames = stack_largest_frames(runner);
    const struct stack_part *largest = frames->at;
    if (!frames->len || largest->bytes <= 0)
        return;
    g_autoptr(StackPartArray) deepest = stack_deepest(runner);
    g_string_append_printf(out, "  stack     %.0f bytes in the profile's deepest context, of %u frames\n",
                           sum_of(deepest), deepest->len);
    for (guint i = 0; i < MIN(frames->len, FRAMES_SHOWN) && largest[i].bytes >= LARGE_FRAME; i++)
        append_frame(out, runner, largest[i], i ? "" : "frames", display.raw_names);
}

/* Of statics that share a name, the largest frame stands for all. */
static void add_side(json_t *by_name, const json_t *result, int side)
{
    static const char *const keys[] = {"old_stack_bytes", "new_stack_bytes"};
    size_t i = 0;
    json_t *function = NULL;
    json_array_foreach (json_object_get(result, "functions"), i, function) {
        const char *name = json_string_value(json_object_get(function, "name"));
        if (!json_object_get(by_name, name))
            json_object_set_new(
                by_name, name,
                json_pack("{ss si si s[]}", "name", name, keys[0], 0, keys[1], 0, "stack_from"));
        json_t *row = json_object_get(by_name, name), *sources = json_object_get(function, "stack_from");
        double bytes = number_in(function, "stack_bytes");
        if (bytes > MAX(number_in(row, keys[0]), number_in(row, keys[1])) && json_is_array(sources))
            json_object_set(row, "stack_from", sources);
        json_object_set_new(row, keys[side], json_figure(MAX(bytes, number_in(row, keys[side]))));
    }
}

static double change_in(const json_t *row)
{
    return number_in(row, "new_stack_bytes") - number_in(row, "old_stack_bytes");
}

static int greatest_change_first(const void *a, const void *b)
{
    return COMPARE(fabs(change_in(*(json_t *const *)b)), fabs(change_in(*(json_t *const *)a)));
}

static bool both_have_frames(json_t *const results[2])
{
    return json_object_get(results[0], "stack") && json_object_get(results[1], "stack");
}

json_t *stack_changes(json_t *const results[2])
{
    json_auto_t *by_name = json_object();
    json_auto_t *changed = json_array();
    for (int side = 0; side < 2 && both_have_frames(results); side++)
        add_side(by_name, results[side], side);
    const char *name = NULL;
    json_t *row = NULL, *rows = json_array();
    json_object_foreach (by_name, name, row) {
        double old = number_in(row, "old_stack_bytes"), new = number_in(row, "new_stack_bytes");
        /*
         * A function with a body on only one side is skipped, as its frame has only moved into its callers.
         */
        if (old != new && MIN(old, new) > 0 && MAX(old, new) >= LARGE_FRAME)
            json_array_append(changed, row);
    }
    g_autoptr(GPtrArray) sorted = sorted_rows(changed, greatest_change_first);
    for (guint i = 0; i < sorted->len; i++)
        json_array_append(rows, sorted->pdata[i]);
    return rows;
}

void stack_changes_text(GString *out, json_t *const results[2], unsigned top, struct display display)
{
    json_auto_t *rows = stack_changes(results);
    double old = number_in(json_object_get(results[0], "stack"), "deepest_bytes"),
           new = number_in(json_object_get(results[1], "stack"), "deepest_bytes");
    if (!both_have_frames(results) || (old == new && !json_array_size(rows)))
        return;
    g_string_append_printf(out, "\nEstimated stack in the profile's deepest context: %.0f bytes, then %.0f\n",
                           old, new);
    for (size_t i = 0; i < MIN(json_array_size(rows), top); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *name = name_in(row, display.raw_names),
                        *sources = stack_sources_text(row, display.raw_names);
        g_autofree char *before = grouped_number(number_in(row, "old_stack_bytes")),
                        *after = grouped_number(number_in(row, "new_stack_bytes"));
        if (change_in(row) > 0)
            g_string_append_printf(out, "  %s's frame grows from %s bytes to %s%s\n", name, before, after,
                                   sources);
        else
            g_string_append_printf(out, "  %s's frame shrinks to %s bytes from %s%s\n", name, after, before,
                                   sources);
    }
}

static bool has_measured_frames(const struct program *program)
{
    for (uint32_t f = 0; f < program->function_count; f++)
        if (program->functions[f].frame_bytes)
            return true;
    return false;
}

void stack_warn(GPtrArray *warnings, const struct runner *runner)
{
    double limit = runner_rules(runner)->values[P_MAX_FRAME];
    if (isfinite(limit) && !has_measured_frames(runner->testbed->program))
        warning_add(warnings, "the facts have no stack frames, so max-frame sees only the locals that they "
                              "list; import the IR again");
    uint32_t worst = runner_worst_frame(runner);
    if (worst == NONE)
        return;
    json_auto_t *row = json_object();
    stack_add_frame(row, runner, worst);
    g_autofree char *name = short_name(runner_name(runner, worst), false),
                    *sources = stack_sources_text(row, false);
    warning_add(warnings,
                "inlining still takes the frame of %s past max-frame, to %.0f bytes%s. Nothing can veto "
                "always_inline, a static that ThinLTO renames, or what a marked callee brings along; mark "
                "the callee noinline",
                name, number_in(row, "stack_bytes"), sources);
}
