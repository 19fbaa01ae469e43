#include "notebooks-export/agreement_output.h"

json_t *agreement_json(const struct testbed *testbed, const struct agreement *agreement)
{
    json_t *object = result_header(testbed, "verify"), *divergences = json_array();
    for (guint i = 0; i < agreement->divergences->len; i++) {
        const struct divergence *first = &ELEMENTS(agreement->divergences, struct divergence)[i];
        json_array_append_new(divergences,
                              json_pack("{so sI so so ss so}", "function", json_text(first->function),
                                        "differences", (json_int_t)first->differences, "callee",
                                        json_text(first->callee), "callsite", json_text(first->chain),
                                        "inlined_by", first->by_compiler ? "compiler" : "simulator", "cause",
                                        json_text(first->cause)));
    }
    json_object_update_new(
        object, json_pack("{so sI sI sI sb so}", "agreement", json_figure(agreement->score), "compiler",
                          (json_int_t)agreement->real, "simulator", (json_int_t)agreement->simulated,
                          "common", (json_int_t)agreement->common, "same_order", agreement->same_order,
                          "divergences", divergences));
    return object;
}

void agreement_text(GString *out, const struct testbed *testbed, const struct agreement *agreement,
                    unsigned rows, bool raw_names)
{
    result_describe_inputs(out, testbed);
    g_string_append_printf(
        out, "\nagreement %.2f%%: the compiler inlined %u calls, the simulator %u, and both %u%s\n",
        floor(agreement->score * 10000) / 100, agreement->real, agreement->simulated, agreement->common,
        agreement->same_order && agreement->common ? ", in the same order" : "");
    for (guint i = 0; i < MIN(agreement->divergences->len, rows); i++) {
        const struct divergence *first = &ELEMENTS(agreement->divergences, struct divergence)[i];
        g_autofree char *function = readable_name(first->function, raw_names),
                        *callee = readable_name(first->callee, raw_names);
        g_autofree char *chain = readable_name(first->chain, true);
        g_string_append_printf(
            out, "\n%s: %u different\n  first: only the %s inlined %s\n  at: %s\n  likely cause: %s\n",
            function, first->differences, first->by_compiler ? "compiler" : "simulator", callee, chain,
            first->cause);
    }
    if (agreement->divergences->len > rows)
        g_string_append_printf(out, "\n%u more functions differ (--top N shows them).\n",
                               agreement->divergences->len - rows);
}
