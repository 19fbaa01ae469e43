#include "notebooks-export/results/bound.h"

#include "sim/bound/optimum.h"

/* Growths this close are equal but for rounding. */
#define ROUNDING 1e-12

#define BOUND_COLUMNS                                                                                        \
    {"ir_growth", "IR", CELL_CHANGE}, {"bound", "calls removed, at most", CELL_COUNT},                       \
    {                                                                                                        \
        "share_of_calls", "of all calls", CELL_SHARE                                                         \
    }

static const struct column columns[] = {BOUND_COLUMNS, {0}};
static const struct column exact_columns[] = {BOUND_COLUMNS, {"optimum", "exact optimum", CELL_COUNT}, {0}};

/* A growth that is smaller than any plan can reach has no bound. */
json_t *bound_rows(const DoubleArray *growths, const BoundPointArray *curve, const BoundPointArray *frontier,
                   double calls)
{
    json_t *rows = json_array();
    for (guint i = 0; i < growths->len; i++) {
        double growth = growths->at[i];
        bool possible = growth + ROUNDING >= curve->at->ir_growth;
        double bound = possible ? bound_at(curve, growth) : NAN;
        json_t *row = json_pack("{sososo}", "ir_growth", json_figure(growth), "bound", json_figure(bound),
                                "share_of_calls", json_figure(bound / calls));
        if (frontier)
            json_object_set_new(row, "optimum", json_figure(optimum_at(frontier, growth)));
        json_array_append_new(rows, row);
    }
    return rows;
}

void bound_csv(GString *out, const json_t *rows, bool exact)
{
    table_csv(out, exact ? exact_columns : columns, rows);
}

void bound_text(GString *out, const struct testbed *testbed, const json_t *rows, bool exact,
                struct display display)
{
    result_describe_inputs(out, testbed);
    g_string_append_c(out, '\n');
    table_text(out, exact ? exact_columns : columns, rows, display);
    g_string_append(
        out, "\nCalls are counted in samples, before LLVM's clean-up. This is no bound on run time.\n");
}
