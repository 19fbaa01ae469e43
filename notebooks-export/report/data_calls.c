/* The calls, each with its decisions. */
#include "notebooks-export/report/data.h"

#include "notebooks-export/explain/explanation.h"

static json_t *turn_json(const struct listed_decision *listed, int turn, struct page_names *names)
{
    const struct decision *decision = &listed->decision;
    json_t *row = json_pack("[ii ooo]", turn, decision->reason, json_figure((double)decision->count),
                            result_optional(decision->cost), result_optional(decision->threshold));
    /* A turn is one inliner's decision at one step. Most need no more fields, and a page holds very many. */
    bool limited =
        listed->inliner == BY_POLICY && decision->limit != NO_FIGURE && decision->limit != UINT32_MAX;
    if (limited || decision->cause)
        json_array_append_new(row, json_integer(page_text(names, decision->cause)));
    if (limited) {
        json_array_append_new(row, json_integer(decision->size));
        json_array_append_new(row, json_integer(decision->limit));
    }
    return row;
}

static json_t *call_json(const struct outcomes *outcomes, const struct final_call *call,
                         struct page_names *names)
{
    const struct call_site site = site_of_decision(call->last);
    const struct decision *decision = &call->last->decision;
    const struct place *place = site.place;
    json_t *turns = json_array();
    for (int turn = 0; turn < CALL_TURNS; turn++)
        if (call->turns[turn])
            json_array_append_new(turns, turn_json(call->turns[turn], turn, names));
    g_autofree char *note =
        call->outcome ? explanation_note_about(outcomes, call->outcome, "the caller", "the callee") : NULL;
    /* These calls add names as a side effect, and C leaves the order of a call's arguments open. */
    int callee = page_function(names, decision->callee);
    int caller = page_function(names, decision->caller);
    int frame = page_frame(names, site.trees, site.site);
    int file = page_text(names, place->file);
    int noted = page_text(names, note);
    return json_pack("[iiii II iii o o ii III]", callee, caller, frame, file, (json_int_t)place->line,
                     (json_int_t)place->column, call->fate, call->step, call->reason,
                     json_figure((double)call->count), turns, call->outcome ? (int)call->outcome->reason : -1,
                     noted, (json_int_t)call->called_copies, (json_int_t)call->inlined_copies,
                     (json_int_t)call->decisions);
}

static bool has_flip(const json_t *flips, const json_t *flip)
{
    for (size_t i = 0; i < json_array_size(flips); i++)
        if (json_equal(json_object_get(json_array_get(flips, i), "policy"), json_object_get(flip, "policy")))
            return true;
    return false;
}

/*
 * The report searches less than `explain` does, so it shows only the flips that a longer search would not
 * replace.
 */
static json_t *searches_json(const struct findings *findings, unsigned most)
{
    json_t *searches = json_array();
    for (uint32_t i = 0; i < findings->searched_count && findings->searched[i] < most; i++) {
        json_t *flips = json_array();
        for (int question = 0; question < WHAT_IF_QUESTIONS; question++) {
            const struct what_ifs *what_ifs = &findings->what_ifs[i][question];
            json_auto_t *found = explanation_flips(&findings->overview->runner->setting, what_ifs);
            for (unsigned f = 0; f < what_ifs->settled; f++)
                if (!has_flip(flips, json_array_get(found, f)))
                    json_array_append(flips, json_array_get(found, f));
        }
        json_array_append_new(
            searches, json_pack("{sI so}", "call", (json_int_t)findings->searched[i], "flips", flips));
    }
    return searches;
}

void data_add_calls(json_t *data, const struct findings *findings, struct page_names *names, unsigned most)
{
    json_t *rows = json_array(), *fates = json_array(), *reasons = json_array();
    json_int_t counts[FATE_COUNT] = {0};
    for (guint i = 0; i < findings->calls->len; i++) {
        const struct final_call *call = &findings->calls->at[i];
        counts[call->fate]++;
        if (i < most)
            json_array_append_new(rows, call_json(findings->overview->outcomes, call, names));
    }
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        json_array_append_new(fates, json_pack("[sI]", fate_word(fate), counts[fate]));
    for (enum reason reason = 0; reason < REASON_COUNT; reason++)
        json_array_append_new(
            reasons, json_pack("[ssb]", reason_name(reason), reason_meaning(reason), reason_inlines(reason)));
    json_object_update_new(
        data, json_pack("{ss so sI so so so}", "recounted", EXPLANATION_RECOUNTED, "calls", rows,
                        "calls_left_out", (json_int_t)(findings->calls->len - json_array_size(rows)), "fates",
                        fates, "reasons", reasons, "searches", searches_json(findings, most)));
}
