#include "notebooks-export/results/diff.h"

#include "notebooks-export/results/run.h"
#include "notebooks-export/stack/stack.h"

const char *const diff_table_names[DIFF_TABLES] = {"functions", "callees", "decisions"};

static json_t *change_row(const struct change *change)
{
    const double *bytes = change->text_bytes, *calls = change->calls;
    return json_pack("{ss so so so so so so}", "name", change->name, "text_bytes_change",
                     json_figure(bytes[NEW] - bytes[OLD]), "old_text_bytes", json_figure(bytes[OLD]),
                     "new_text_bytes", json_figure(bytes[NEW]), "calls_change",
                     json_figure(calls[NEW] - calls[OLD]), "old_calls", json_figure(calls[OLD]), "new_calls",
                     json_figure(calls[NEW]));
}

/* A function has a level, and a callee has none. */
static json_t *table_row(enum diff_table table, const struct change *change)
{
    json_t *row = change_row(change);
    if (table == DIFF_FUNCTIONS)
        json_object_update_new(row, json_pack("{ss? ss?}", "old_optimize_for", change->levels[OLD],
                                              "new_optimize_for", change->levels[NEW]));
    return row;
}

static void copy_field(json_t *row, const char *prefix, const char *name, const json_t *from, const char *key)
{
    g_autofree char *whole = g_strconcat(prefix, name, NULL);
    json_t *value = json_object_get(from, key);
    json_object_set(row, whole, value ? value : json_null());
}

static json_t *call_row(const struct diff *diff, const struct changed_call *call)
{
    static const char *const shared[] = {"caller", "callee", "context", "file", "line"};
    static const char *const own[] = {"reason", "count", "cost", "threshold"};
    json_auto_t *any = diff_decision(diff, call->decision);
    json_t *row = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        copy_field(row, "", shared[i], any, shared[i]);
    json_object_update_new(row, json_pack("{so sb sb ss ss}", "count", json_figure(call->count), "exposed",
                                          json_is_true(json_object_get(any, "exposed")), "knock_on",
                                          call->knock_on, "old_outcome", call->sides[OLD].outcome,
                                          "new_outcome", call->sides[NEW].outcome));
    for (int side = OLD; side <= NEW; side++) {
        json_auto_t *policy = diff_decision(diff, call->sides[side].policy);
        json_auto_t *cgscc = diff_decision(diff, call->sides[side].cgscc);
        for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
            copy_field(row, side == OLD ? "old_" : "new_", own[i], policy, own[i]);
        copy_field(row, side == OLD ? "old_" : "new_", "cleanup_reason", cgscc, "reason");
    }
    return row;
}

static json_t *rows_of(const struct diff *diff, enum diff_table table)
{
    const ChangeArray *changes = table == DIFF_CALLEES ? diff->callees : diff->functions;
    json_t *rows = json_array();
    if (table == DIFF_DECISIONS)
        for (guint i = 0; i < diff->calls->len; i++)
            json_array_append_new(rows, call_row(diff, &diff->calls->at[i]));
    else
        for (guint i = 0; i < changes->len; i++)
            json_array_append_new(rows, table_row(table, &changes->at[i]));
    return rows;
}

static json_t *side_json(const json_t *result)
{
    return json_pack("{sO sO sO}", "inputs", json_object_get(result, "inputs"), "policy",
                     json_object_get(result, "policy"), "summary", json_object_get(result, "summary"));
}

static double change_of(const struct diff *diff, const char *key)
{
    return diff_figure(diff, NEW, key) - diff_figure(diff, OLD, key);
}

json_t *diff_json(const struct diff *diff)
{
    json_t *object =
        json_pack("{si ss so so s{so so so so sI}}", "schema", RESULT_SCHEMA, "kind", "diff", "old",
                  side_json(diff->results[OLD]), "new", side_json(diff->results[NEW]), "change", "text_bytes",
                  json_figure(change_of(diff, "text_bytes")), "calls", json_figure(change_of(diff, "calls")),
                  "inlined", json_figure(change_of(diff, "inlined")), "cleanup_inlined",
                  json_figure(change_of(diff, "cleanup_inlined")), "decisions", (json_int_t)diff->calls->len);
    for (int table = 0; table < DIFF_TABLES; table++)
        json_object_set_new(object, diff_table_names[table], rows_of(diff, (enum diff_table)table));
    json_object_set_new(object, "frames", stack_changes(diff->results));
    return object;
}

void diff_csv(GString *out, const struct diff *diff, enum diff_table table)
{
    /* The columns are taken from the keys of an empty row, as the table may have no rows. */
    json_auto_t *blank =
        table == DIFF_DECISIONS
            ? call_row(diff, &(struct changed_call){.sides = {{.outcome = ""}, {.outcome = ""}}})
            : table_row(table, &(struct change){.name = ""});
    g_autoptr(ColumnArray) columns = array_new(ColumnArray);
    for (void *at = json_object_iter(blank); at; at = json_object_iter_next(blank, at))
        array_push(columns, (struct column){.key = json_object_iter_key(at)});
    json_auto_t *rows = rows_of(diff, table);
    table_csv(out, array_terminated(columns), rows);
}

static void write_totals(GString *out, const struct diff *diff, struct display display)
{
    static const char *const lines[][2] = {{"text_bytes", ".text, estimated"},
                                           {"calls", "calls left, estimated"},
                                           {"inlined", "inlined by the policy"},
                                           {"cleanup_inlined", "inlined by the clean-up"}};
    static const struct column columns[] = {{"figure", "", CELL_TEXT},  {"old", "old", CELL_COUNT},
                                            {"new", "new", CELL_COUNT}, {"change", "change", CELL_DIFFERENCE},
                                            {"share", "", CELL_CHANGE}, {0}};
    for (int side = OLD; side <= NEW; side++) {
        const json_t *inputs = json_object_get(diff->results[side], "inputs");
        g_autofree char *line =
            g_strdup_printf("%s: %s on %s (program: %s)", side == OLD ? "old" : "new",
                            json_string_value(json_object_get(diff->results[side], "policy")),
                            json_string_value(json_object_get(inputs, "profile")),
                            json_string_value(json_object_get(inputs, "facts")));
        g_autofree char *safe = readable_name(line, true);
        g_string_append_printf(out, "%s\n", safe);
    }
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        double old = diff_figure(diff, OLD, lines[i][0]), change = change_of(diff, lines[i][0]);
        json_array_append_new(rows,
                              json_pack("{ss so so so so}", "figure", lines[i][1], "old", json_figure(old),
                                        "new", json_figure(old + change), "change", json_figure(change),
                                        "share", old > 0 ? json_figure(change / old) : json_null()));
    }
    table_text(g_string_append_c(out, '\n'), columns, rows, display);
    g_string_append_printf(out, "Estimated speed-up over no profile: %.3f, then %.3f\n",
                           diff_figure(diff, OLD, "speedup"), diff_figure(diff, NEW, "speedup"));
}

static void add_change(struct change *sum, const struct change *part)
{
    for (int side = OLD; side <= NEW; side++) {
        sum->text_bytes[side] += part->text_bytes[side];
        sum->calls[side] += part->calls[side];
    }
}

static json_t *sum_row(const struct change *sum)
{
    json_t *row = change_row(sum);
    json_object_del(row, "old_text_bytes");
    json_object_del(row, "new_text_bytes");
    return row;
}

static void write_changes(GString *out, const char *title, const ChangeArray *changes, unsigned top,
                          struct display display)
{
    static const struct column columns[] = {{"text_bytes_change", "bytes", CELL_DIFFERENCE},
                                            {"old_text_bytes", "old", CELL_COUNT},
                                            {"new_text_bytes", "new", CELL_COUNT},
                                            {"calls_change", "calls", CELL_DIFFERENCE},
                                            {"name", "function", CELL_NAME},
                                            {0}};
    if (!changes->len)
        return;
    g_autofree char *rest_name = g_strdup_printf("(%u more)", changes->len - MIN(top, changes->len));
    struct change rest = {.name = rest_name}, total = {.name = "(total)"};
    json_auto_t *rows = json_array();
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &changes->at[i];
        add_change(&total, change);
        if (i >= top)
            add_change(&rest, change);
        else
            json_array_append_new(rows, g_str_equal(change->name, DIFF_OTHER) ? sum_row(change)
                                                                              : change_row(change));
    }
    if (changes->len > top)
        json_array_append_new(rows, sum_row(&rest));
    json_array_append_new(rows, sum_row(&total));
    g_string_append_printf(out, "\n%s:\n", title);
    table_text(out, columns, rows, display);
}

static void write_levels(GString *out, const ChangeArray *changes, unsigned top, struct display display)
{
    static const struct column columns[] = {{"text_bytes_change", "bytes", CELL_DIFFERENCE},
                                            {"old_optimize_for", "old", CELL_TEXT},
                                            {"new_optimize_for", "new", CELL_TEXT},
                                            {"name", "function", CELL_NAME},
                                            {0}};
    json_auto_t *rows = json_array();
    guint count = 0;
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &changes->at[i];
        if (change_moves_level(change) && count++ < top)
            json_array_append_new(rows, table_row(DIFF_FUNCTIONS, change));
    }
    if (!count)
        return;
    g_string_append_printf(out, "\nFunctions that are compiled at another level: %u.\n", count);
    if (top)
        table_text(out, columns, rows, display);
    if (count > top)
        g_string_append_printf(out, "(%u more; --top N shows them)\n", count - top);
}

/* Shows the reason of the inliner at which the two sides first differ. */
static json_t *verdict_text(const struct diff *diff, const struct changed_call *call, int side)
{
    const struct verdict_of_side *verdict = &call->sides[side];
    bool by_policy =
        g_str_equal(call->sides[OLD].outcome, "policy") || g_str_equal(call->sides[NEW].outcome, "policy");
    json_auto_t *decision = diff_decision(diff, by_policy ? verdict->policy : verdict->cgscc);
    const char *reason = json_string_value(json_object_get(decision, "reason"));
    return reason ? json_sprintf("%s (%s)", verdict->outcome, reason) : json_string(verdict->outcome);
}

static void write_calls(GString *out, const struct diff *diff, unsigned top, struct display display)
{
    static const struct column columns[] = {{"count", "count", CELL_COUNT}, {"old", "old", CELL_TEXT},
                                            {"new", "new", CELL_TEXT},      {"callee", "callee", CELL_NAME},
                                            {"caller", "in", CELL_NAME},    {0}};
    const ChangedCallArray *calls = diff->calls;
    json_auto_t *rows = json_array();
    guint knock_on = 0;
    for (guint i = 0; i < calls->len; i++) {
        const struct changed_call *call = &calls->at[i];
        knock_on += call->knock_on;
        if (i >= top)
            continue;
        json_array_append_new(rows, call_row(diff, call));
        json_object_update_new(
            json_array_get(rows, i),
            json_pack("{so so}", "old", verdict_text(diff, call, OLD), "new", verdict_text(diff, call, NEW)));
    }
    if (!calls->len) {
        g_string_append(out, "\nNo decision differs.\n");
        return;
    }
    g_string_append_printf(
        out, "\nDecisions that differ: %u on calls that both sides have, and %u on calls that one lacks.\n",
        calls->len - knock_on, knock_on);
    if (top)
        table_text(out, columns, rows, display);
    if (calls->len > top)
        g_string_append_printf(out, "(%u more; --top N shows them)\n", calls->len - top);
}

void diff_text(GString *out, const struct diff *diff, unsigned top, struct display display)
{
    write_totals(out, diff, display);
    write_changes(out, "By function: its bytes with all that is inlined in it, and the calls that it makes",
                  diff->functions, top, display);
    write_changes(out, "By callee: the bytes of its body and all its copies, and the calls to it",
                  diff->callees, top, display);
    write_levels(out, diff->functions, top, display);
    stack_changes_text(out, diff->results, top, display);
    write_calls(out, diff, top, display);
}
