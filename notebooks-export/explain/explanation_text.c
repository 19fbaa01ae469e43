/* An explanation as text. */
#include "notebooks-export/explain/explanation.h"

#include "callgraph/support/demangle.h"
#include "notebooks-export/stack/stack.h"
#include "sim/analysis/reading.h"

#include <inttypes.h>
#include <string.h>

enum { FRAMES_SHOWN = 6, EARLIER_SHOWN = 3, ROWS_SHOWN = 10, LABEL_WIDTH = 13 };

struct page {
    GString *out;
    const struct outcomes *outcomes;
    const struct runner *runner;
    struct display display;
    GPtrArray *texts; /* freed with the page */
};

static const char *keep_text(const struct page *page, char *text)
{
    g_ptr_array_add(page->texts, text);
    return text;
}

static const char *number(const struct page *page, double value)
{
    return keep_text(page, grouped_number(value));
}

static const char *name(const struct page *page, const char *symbol)
{
    return keep_text(page, short_name(symbol, page->display.raw_names));
}

static const char *function_name(const struct page *page, uint32_t function)
{
    return name(page, runner_name(page->runner, function));
}

static uint32_t caller_of(const struct page *page, const struct outcome *outcome)
{
    return site_of_outcome(page->outcomes, outcome).caller;
}

/* A labelled line, wrapped to the terminal. A pipe gets it whole, for grep. */
G_GNUC_PRINTF(3, 4)
static void row(const struct page *page, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    size_t room = page->display.width > 2 * LABEL_WIDTH ? page->display.width - LABEL_WIDTH : SIZE_MAX;
    for (const char *at = text; *at; label = "") {
        const char *space = strlen(at) > room ? memrchr(at, ' ', room + 1) : NULL;
        int length = (int)(space ? (size_t)(space - at) : strlen(at));
        g_string_append_printf(page->out, "  %-*s%.*s\n", LABEL_WIDTH - 2, label, length, at);
        at += length + (space != NULL);
    }
}

/* The context, in a form that `explain` accepts as a query. */
static const char *context_text(const struct page *page, const struct outcome *outcome)
{
    g_autoptr(FrameArray) frames =
        site_frames(site_of_outcome(page->outcomes, outcome).trees, outcome->site, FRAMES_SHOWN + 1);
    GString *text = g_string_new(frames->len > FRAMES_SHOWN ? "... @ " : "");
    for (guint i = MIN(frames->len, FRAMES_SHOWN); i-- > 0;) {
        const struct frame *frame = &frames->at[i];
        frame_append(text, name(page, frame->function),
                     graph_location(runner_graph(page->runner), frame->place));
    }
    return keep_text(page, g_string_free(g_string_append(text, name(page, outcome->name)), FALSE));
}

static const char *relation(double a, double b)
{
    return a == b ? "equal to" : a < b ? "under" : "over";
}

static void write_figures(const struct page *page, const struct outcome *outcome)
{
    const struct rules *rules = runner_rules(page->runner);
    const struct decision *decision = outcome->decision;
    double count = outcome_count(outcome), hot = (double)rules->hot_count;
    bool is_hot = decision && decision->threshold == rules_integer(rules, P_HOT_THRESHOLD);
    bool is_cold = decision && decision->threshold == rules_integer(rules, P_COLD_THRESHOLD);
    row(page, "count", "%s, %s the hot count of %s%s", number(page, count), relation(count, hot),
        number(page, hot), count == hot && is_cold && !is_hot ? "; this policy wants more than that" : "");
    const struct variant *variant = site_of_outcome(page->outcomes, outcome).variant;
    if (decision && decision->cost != NO_FIGURE && decision->threshold != NO_FIGURE)
        row(page, "cost", "%s, %s the %sthreshold of %s", number(page, (double)decision->cost),
            relation((double)decision->cost, (double)decision->threshold),
            is_hot == is_cold ? ""
            : is_hot          ? "hot-"
                              : "cold-",
            number(page, (double)decision->threshold));
    else if (decision && decision->cost != NO_FIGURE)
        row(page, "cost", "%s, which was not held against a threshold", number(page, (double)decision->cost));
    else if (variant && variant->verdict == VERDICT_BY_COST)
        row(page, "cost", "%s for the callee as written, which was not held against a threshold",
            number(page, variant->cost));
    if (!decision)
        return;
    const char *caller = function_name(page, caller_of(page, outcome)),
               *size = number(page, (double)decision->size);
    if (decision->limit == NO_FIGURE || decision->limit == UINT32_MAX)
        row(page, "size", "%s had %s instructions then; no limit applied", caller, size);
    else
        row(page, "size", "%s had %s instructions then, %s its limit of %s", caller, size,
            relation((double)decision->size, (double)decision->limit), number(page, (double)decision->limit));
}

static int largest_growth_first(const void *a, const void *b)
{
    return COMPARE(((const struct earlier *)b)->growth, ((const struct earlier *)a)->growth);
}

static void write_earlier(const struct page *page, const char *title, const struct earlier *earlier)
{
    row(page, "", "%s%s (count %s, %+" PRId64 " instructions)", title,
        function_name(page, earlier->decision->callee), number(page, (double)earlier->decision->count),
        earlier->growth);
}

static void write_queue(const struct page *page, const struct explanation *explanation)
{
    const struct function_result caller =
        runner_function(page->runner, caller_of(page, explanation->outcome));
    guint count = explanation->earlier->len;
    if (!count) {
        row(page, "queue", "nothing was inlined into %s before it", name(page, caller.name));
        return;
    }
    row(page, "queue", "%s inlined into %s before it, from a start of %s instructions",
        count == 1 ? "1 call was" : keep_text(page, g_strdup_printf("%u calls were", count)),
        name(page, caller.name), number(page, (double)caller.ir_size_before));
    g_autoptr(EarlierArray) sorted = array_copy(explanation->earlier);
    write_earlier(page, "the last:    ", &sorted->at[count - 1]);
    array_sort(sorted, largest_growth_first);
    for (guint i = 0; i < MIN(count, EARLIER_SHOWN) && count > 1; i++)
        write_earlier(page, i ? "             " : "the largest: ", &sorted->at[i]);
}

static void write_cause(const struct page *page, const char *cause)
{
    if (cause)
        row(page, "", "LLVM's cause: %s", keep_text(page, readable_name(cause, true)));
}

/*
 * Writes a later inliner's decision. `count` is the call's count as last shown, so that a change can be
 * explained.
 */
static void write_later(const struct page *page, const char *label, const char *who,
                        const struct decision *decision, double *count)
{
    if (!decision)
        return;
    const char *figures = "";
    if (decision->cost != NO_FIGURE && decision->threshold != NO_FIGURE)
        figures =
            keep_text(page, g_strdup_printf("; cost %s against %s", number(page, (double)decision->cost),
                                            number(page, (double)decision->threshold)));
    row(page, label, "%s%s (%s): %s%s", who, decision->inlined ? "inlines it anyway" : "leaves it too",
        reason_name(decision->reason), reason_meaning(decision->reason), figures);
    write_cause(page, decision->cause);
    if ((double)decision->count != *count)
        row(page, "", "its count here is %s, not %s: " EXPLANATION_RECOUNTED,
            number(page, (double)decision->count), number(page, *count));
    *count = (double)decision->count;
}

static void write_cgscc(const struct page *page, const struct outcome *outcome)
{
    double count = outcome_count(outcome);
    write_later(page, "clean-up", "the CGSCC inliner ", outcome->late, &count);
    write_later(page, "link", "the sample loader ", outcome->link_loader, &count);
    write_later(page, "link", "the CGSCC inliner ", outcome->link_late, &count);
    if (outcome->late || outcome->link_late || outcome->inliner != BY_NEITHER)
        return;
    uint32_t caller = runner_function(page->runner, caller_of(page, outcome)).symbol;
    if (!rules_flag(runner_rules(page->runner), P_CGSCC))
        row(page, "clean-up", "is switched off");
    else if (caller == NONE || !runner_function(page->runner, caller).linked)
        row(page, "clean-up", "does not get to it: this copy of the caller is not in the binary");
    else if (outcome->not_imported)
        row(page, "link", "%s", reason_meaning(REASON_NOT_IMPORTED));
    else
        row(page, "clean-up", "cannot inline it either");
}

/*
 * The option that makes this change. --policy overrides --set, so a parameter that is not at its default, and
 * may thus be in the user's spec, needs the whole spec.
 */
static const char *option_for(const struct page *page, const struct what_if *what_if)
{
    struct setting setting = page->outcomes->runner->setting;
    const struct param *param = setting_param(&setting, what_if->param);
    if (param_is_initial(param, setting.values[what_if->param]))
        return keep_text(page, g_strdup_printf("--set %s=%s (now", param->name,
                                               keep_text(page, param_format(param, what_if->to))));
    setting.values[what_if->param] = what_if->to;
    return keep_text(page, g_strdup_printf("--policy %s (%s is now", keep_text(page, setting_spec(&setting)),
                                           param->name));
}

static void write_flips(const struct page *page, const struct outcome *outcome,
                        const struct what_ifs *what_ifs, enum what_if_question question)
{
    static const char *const goals[WHAT_IF_QUESTIONS][2] = {{"the policy inline it", "the policy leave it"},
                                                            {"a later inliner take it", "it stay a call"}};
    static const char *const fates[] = {[BY_NEITHER] = "stays a call",
                                        [BY_CGSCC] = "a later inliner takes it",
                                        [BY_POLICY] = "the sample loader takes it at the link"};
    const char *goal =
        goals[question][question == WHAT_IF_POLICY ? outcome->planned : outcome->inliner != BY_NEITHER];
    if (!what_ifs->searched)
        return;
    const char *short_note = what_ifs->cut_short ? " (the search ran out of work)" : "";
    if (!what_ifs->count)
        row(page, "flip", "found no change of one parameter that makes %s%s", goal, short_note);
    else
        row(page, "flip", "to make %s, smallest change first; each was run%s:", goal, short_note);
    for (unsigned i = 0; i < what_ifs->count; i++) {
        const struct what_if *what_if = &what_ifs->found[i];
        const struct param *param = setting_param(&page->outcomes->runner->setting, what_if->param);
        row(page, "", "%s %s): %s%s%s; in all, about %+.0f bytes and %+.0f calls", option_for(page, what_if),
            keep_text(page, param_format(param, what_if->from)),
            what_if->planned ? "the policy inlines it" : fates[what_if->inliner],
            what_if->moved ? " where its samples then go, in " : "",
            what_if->moved ? function_name(page, what_if->root) : "", what_if->text_bytes_change,
            what_if->calls_change);
    }
}

static void write_frame(const struct page *page, uint32_t function)
{
    const struct runner *runner = page->outcomes->runner;
    uint32_t symbol = function == NONE ? NONE : runner_function(runner, function).symbol;
    if (symbol == NONE || stack_frame_bytes(runner, symbol) < LARGE_FRAME)
        return;
    json_auto_t *frame = json_object();
    stack_add_frame(frame, runner, symbol);
    row(page, "frame", "%s has about %s bytes of stack%s", function_name(page, symbol),
        number(page, stack_frame_bytes(runner, symbol)),
        keep_text(page, stack_sources_text(frame, page->display.raw_names)));
}

/* The level is not shown if it is speed, as in the user's build. */
static void write_level(const struct page *page, uint32_t function)
{
    enum optimize_for level = runner_function(page->runner, function).level,
                      built = runner_function(page->runner, function).built_level;
    if (level == OPTIMIZE_FOR_SPEED && level == built)
        return;
    row(page, "level", "%s is optimised for %s, %s%s%s", function_name(page, function),
        optimize_for_words[level], level == built ? "as in your build" : "where your build has ",
        level == built ? "" : optimize_for_words[built],
        level == OPTIMIZE_FOR_SPEED ? "" : "; that lowers the CGSCC inliner's thresholds in it");
}

static void write_explanation(const struct page *page, const struct explanation *explanation)
{
    const struct outcome *outcome = explanation->outcome, *blocker = explanation->blocker;
    const struct place *place = site_of_outcome(page->outcomes, outcome).place;
    g_string_append_printf(page->out, "\n%s%s%s\n", page->display.colour ? "\033[1m" : "",
                           context_text(page, outcome), page->display.colour ? "\033[0m" : "");
    if (place->file)
        row(page, "source", "%s:%u:%u", keep_text(page, readable_name(place->file, true)), place->line,
            place->column);
    row(page, "policy", "%s (%s): %s", outcome->planned ? "inlined" : "not inlined",
        reason_name(outcome->reason), reason_meaning(outcome->reason));
    write_cause(page, outcome->cause);
    const char *note = keep_text(page, explanation_note(page->outcomes, outcome, page->display.raw_names));
    if (note)
        row(page, "", "%s", note);
    if (blocker) {
        note = keep_text(page, explanation_note(page->outcomes, blocker, page->display.raw_names));
        row(page, "context", "not reached from %s, since the policy left %s (%s): %s",
            function_name(page, caller_of(page, blocker)), context_text(page, blocker),
            reason_name(blocker->reason), note ? note : reason_meaning(blocker->reason));
    }
    write_figures(page, outcome);
    if (outcome->decision)
        write_queue(page, explanation);
    if (!outcome->planned)
        write_cgscc(page, outcome);
    write_level(page, caller_of(page, outcome));
    write_frame(page, caller_of(page, outcome));
    for (int question = 0; question < WHAT_IF_QUESTIONS; question++)
        write_flips(page, outcome, &explanation->what_ifs[question], (enum what_if_question)question);
}

static void write_calls(const struct page *page, const char *title, const MatchArray *matches)
{
    static const struct column columns[] = {{"count", "count", CELL_COUNT},
                                            {"by", "inlined by", CELL_TEXT},
                                            {"reason", "policy's reason", CELL_TEXT},
                                            {"cost", "cost", CELL_COUNT},
                                            {"depth", "depth", CELL_COUNT},
                                            {"callee", "callee", CELL_NAME},
                                            {"caller", "in", CELL_NAME},
                                            {0}};
    static const char *const words[] = {[BY_NEITHER] = "-", [BY_CGSCC] = "clean-up", [BY_POLICY] = "policy"};
    unsigned fates[G_N_ELEMENTS(words)] = {0};
    json_auto_t *rows = json_array();
    for (guint i = 0; i < matches->len; i++) {
        const struct outcome *outcome = matches->at[i].outcome;
        fates[outcome->inliner]++;
        if (i >= ROWS_SHOWN)
            continue;
        json_array_append_new(rows, explanation_call(page->outcomes, outcome));
        bool at_link = outcome->inliner == BY_POLICY && !outcome->planned;
        json_object_set_new(json_array_get(rows, i), "by",
                            json_string(at_link ? "policy, at the link" : words[outcome->inliner]));
    }
    g_string_append_printf(page->out, "\n%s: %u. The policy inlines %u, the clean-up %u, and neither %u.%s\n",
                           title, matches->len, fates[BY_POLICY], fates[BY_CGSCC], fates[BY_NEITHER],
                           matches->len > ROWS_SHOWN ? " The hottest:" : "");
    table_text(page->out, columns, rows, page->display);
}

static void write_function(const struct page *page, const struct answer *answer)
{
    struct function_summary summary = explain_function(page->outcomes->runner, answer->query->names);
    g_string_append_printf(page->out, "\n%s",
                           keep_text(page, readable_name(answer->text, page->display.raw_names)));
    if (summary.functions > 1)
        g_string_append_printf(page->out, " (%u functions together)", summary.functions);
    g_string_append_printf(page->out, ": %s samples; ", number(page, summary.samples));
    if (!summary.defined)
        g_string_append(page->out, "the program has no body for it\n");
    else
        g_string_append_printf(page->out, "%s instructions, %s after the policy; %s\n",
                               number(page, (double)summary.size_before), number(page, (double)summary.size),
                               summary.linked
                                   ? keep_text(page, g_strdup_printf("about %s bytes out of line",
                                                                     number(page, summary.text_bytes)))
                                   : "no out-of-line body is left");
    if (summary.level == OPTIMIZE_FOR_SIZE || summary.level == OPTIMIZE_FOR_MINSIZE)
        row(page, "level", "optimised for %s", optimize_for_words[summary.level]);
    write_frame(page, summary.largest_frame);
}

void explanation_text(GString *out, const struct answer *answer, struct display display)
{
    const struct runner *runner = answer->outcomes->runner;
    const struct query *query = answer->query;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    const struct page page = {out, answer->outcomes, runner, display, texts};
    result_describe_inputs(out, runner->testbed);
    g_string_append_printf(out, "setting: %s\n", keep_text(&page, setting_spec(&runner->setting)));
    if (query->names)
        write_function(&page, answer);
    if (query->matches->len > 1)
        write_calls(&page, query->names ? "Calls to it" : "Calls that match", query->matches);
    else if (!query->matches->len)
        g_string_append(out, query->names ? "\nThere is no call to it to decide on.\n"
                                          : "\nThere is no such call to decide on.\n");
    if (query->unplaced > 0)
        g_string_append_printf(out,
                               "\nCalls in the profile that the program does not have (inlined already, "
                               "folded away or stale): %s samples.\n",
                               number(&page, query->unplaced));
    /* For a wide pattern the two tables would be much the same. */
    if (query->inside->len && (!query->matches->len || g_hash_table_size(query->names) <= ROWS_SHOWN))
        write_calls(&page, "Calls that it makes, in all its copies", query->inside);
    for (guint i = 0; i < answer->explanations->len; i++)
        write_explanation(&page, &answer->explanations->at[i]);
    guint others = (query->matches->len ? query->matches : query->inside)->len - answer->explanations->len;
    if (others)
        g_string_append_printf(
            out, "\nNot explained: %u more. Use --top N, --only refused, or a longer context.\n", others);
}
