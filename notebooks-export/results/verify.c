#include "notebooks-export/results/verify.h"

static json_t *counts_json(const struct agreement *agreement)
{
    return json_pack("{so so so sI sI sI sb}", "agreement", json_figure(agreement->score),
                     "by_callee_and_caller", json_figure(agreement->pair_score),
                     "by_distinct_callee_and_caller", json_figure(agreement->distinct_score), "compiler",
                     (json_int_t)agreement->real, "simulator", (json_int_t)agreement->simulated, "common",
                     (json_int_t)agreement->common, "same_order", agreement->same_order);
}

static json_t *check_json(const struct inliner_check *check)
{
    json_t *object = counts_json(&check->all), *divergences = json_array(), *steps = json_object();
    for (guint i = 0; i < check->all.divergences->len; i++) {
        const struct divergence *first = &check->all.divergences->at[i];
        json_array_append_new(divergences,
                              json_pack("{so sI so so ss so}", "function", json_text(first->function),
                                        "differences", (json_int_t)first->differences, "callee",
                                        json_text(first->callee), "callsite", json_text(first->chain),
                                        "inlined_by", first->by_compiler ? "compiler" : "simulator", "cause",
                                        json_text(first->cause)));
    }
    for (int step = AT_COMPILE; step <= AT_LINK; step++)
        if (check->steps & 1U << step)
            json_object_set_new(steps, lto_step_word((enum lto_step)step), counts_json(&check->each[step]));
    json_object_update_new(object, json_pack("{so so}", "steps", steps, "divergences", divergences));
    return object;
}

static json_t *overlap_json(struct overlap overlap)
{
    return json_pack("{so sI sI sI}", "agreement", json_figure(overlap_score(overlap)), "compiler",
                     (json_int_t)overlap.real, "simulator", (json_int_t)overlap.simulated, "common",
                     (json_int_t)overlap.common);
}

static json_t *function_rows(const struct binary_check *check, size_t most)
{
    json_t *rows = json_array();
    for (guint i = 0; i < MIN(check->functions->len, most); i++) {
        const struct function_bytes *function = &check->functions->at[i];
        json_array_append_new(rows, json_pack("{so so so}", "name", json_text(function->name), "real_bytes",
                                              json_figure(function->real), "estimated_bytes",
                                              json_figure(round(function->estimated))));
    }
    return rows;
}

static json_t *binary_json(const struct binary_check *check)
{
    return json_pack("{so so so so so so}", "functions_left", overlap_json(check->left), "text_bytes",
                     json_figure(check->text_bytes), "estimated_bytes", json_figure(check->estimated_bytes),
                     "function_error", json_figure(check->function_error), "foreign_bytes",
                     json_figure(check->foreign_bytes), "functions", function_rows(check, SIZE_MAX));
}

json_t *verification_json(const struct testbed *testbed, const struct verification *verification)
{
    json_t *object = result_header(testbed, "verify");
    json_object_update_new(object, check_json(&verification->loader));
    json_object_update_new(
        object,
        json_pack("{so? so? so?}", "cleanup",
                  verification->cgscc.steps ? check_json(&verification->cgscc) : NULL, "link_dumps",
                  verification->link_dumps.real ? overlap_json(verification->link_dumps) : NULL, "binary",
                  verification->binary.functions ? binary_json(&verification->binary) : NULL));
    return object;
}

/* Never rounded up to 100. */
static double percent(double share)
{
    return floor(share * 10000) / 100;
}

static void append_counts(GString *out, const struct agreement *agreement)
{
    if (!agreement->real && !agreement->simulated) {
        g_string_append(out, "nothing to compare: neither the compiler nor the simulator inlined a call\n");
        return;
    }
    g_string_append_printf(
        out, "agreement %.2f%%: the compiler inlined %u calls, the simulator %u, and both %u%s",
        percent(agreement->score), agreement->real, agreement->simulated, agreement->common,
        agreement->same_order && agreement->common ? ", in the same order" : "");
    if (agreement->pair_score > agreement->score)
        g_string_append_printf(out, "; %.2f%% by callee and caller", percent(agreement->pair_score));
    if (agreement->distinct_score > agreement->pair_score)
        g_string_append_printf(out, "; %.2f%% with each pair counted once",
                               percent(agreement->distinct_score));
    g_string_append_c(out, '\n');
}

static void append_check(GString *out, const char *title, const struct inliner_check *check, bool lto)
{
    g_string_append_printf(out, "\n%s\n", title);
    append_counts(out, &check->all);
    for (int step = AT_COMPILE; step <= AT_LINK && lto; step++) {
        g_string_append_printf(out, "  %-8s ", lto_step_word((enum lto_step)step));
        if (check->steps & 1U << step)
            append_counts(out, &check->each[step]);
        else
            g_string_append(out, "not checked: no remark is from this step\n");
    }
}

static void append_divergences(GString *out, const char *inliner, const struct agreement *agreement,
                               unsigned rows, bool raw_names)
{
    for (guint i = 0; i < MIN(agreement->divergences->len, rows); i++) {
        const struct divergence *first = &agreement->divergences->at[i];
        g_autofree char *function = readable_name(first->function, raw_names),
                        *callee = readable_name(first->callee, raw_names);
        g_autofree char *chain = readable_name(first->chain, true);
        g_string_append_printf(
            out,
            "\n%s: %u different, in the %s\n  first: only the %s inlined %s\n  at: %s\n  likely cause: %s\n",
            function, first->differences, inliner, first->by_compiler ? "compiler" : "simulator", callee,
            chain, first->cause);
    }
    if (agreement->divergences->len > rows)
        g_string_append_printf(out, "\n%u more functions differ in the %s (--top N shows them).\n",
                               agreement->divergences->len - rows, inliner);
}

static void append_overlap(GString *out, const char *title, struct overlap overlap)
{
    g_string_append_printf(
        out, "\n%s\nagreement %.2f%%: the real build has %u, the simulator %u, and both %u\n", title,
        percent(overlap_score(overlap)), overlap.real, overlap.simulated, overlap.common);
}

static void append_binary(GString *out, const struct binary_check *check, unsigned rows,
                          struct display display)
{
    static const struct column columns[] = {{"real_bytes", "real", CELL_COUNT},
                                            {"estimated_bytes", "estimated", CELL_COUNT},
                                            {"name", "function", CELL_NAME},
                                            {0}};
    append_overlap(out, "Functions left in the binary", check->left);
    g_string_append_printf(out,
                           ".text is %.0f bytes, and the estimate %.0f (%+.1f%%); the functions' differences "
                           "add up to %.1f%% of it\n",
                           check->text_bytes, check->estimated_bytes,
                           100 * ((check->estimated_bytes / MAX(check->text_bytes, 1)) - 1),
                           100 * check->function_error);
    if (check->foreign_bytes > 0)
        g_string_append_printf(out, "%.0f bytes are in functions that the program's facts do not have\n",
                               check->foreign_bytes);
    json_auto_t *shown = function_rows(check, rows);
    if (rows)
        table_text(g_string_append_c(out, '\n'), columns, shown, display);
}

void verification_text(GString *out, const struct testbed *testbed, const struct verification *verification,
                       unsigned rows, struct display display)
{
    bool lto = testbed->build.lto != LTO_NONE;
    result_describe_inputs(out, testbed);
    append_check(out, "The sample loader", &verification->loader, lto);
    if (verification->cgscc.steps)
        append_check(out, "The CGSCC inliner", &verification->cgscc, lto);
    else
        g_string_append(out, "\nThe CGSCC inliner, which makes most inlinings, is not checked: build with "
                             "-Rpass=inline for its remarks.\n");
    if (verification->link_dumps.real)
        append_overlap(out, "Bodies in the modules of the link, imports included", verification->link_dumps);
    if (verification->binary.functions)
        append_binary(out, &verification->binary, rows, display);
    append_divergences(out, "sample loader", &verification->loader.all, rows, display.raw_names);
    append_divergences(out, "CGSCC inliner", &verification->cgscc.all, rows, display.raw_names);
}
