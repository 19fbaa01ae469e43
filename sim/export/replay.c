#include "sim/export/replay.h"

#include "inliner/pipeline/expansion.h"
#include "inliner/plan/directives.h"
#include "inliner/plan/stack.h"
#include "inliner/step_options.h"
#include "sim/analysis/frames.h"

#include <string.h>

/*
 * LLVM's counts often differ a little from the simulator's, which can raise a call's threshold tenfold. So a
 * refused call is also vetoed if it costs at least SURE_COST, and at least SURE_FACTOR times its threshold.
 */
enum { SURE_COST = 250, SURE_FACTOR = 2 };

/* The vector and single-block bonuses can multiply a threshold by up to this. */
enum { MOST_BONUS = 3 };

struct writer {
    const struct plan *plan;
    GHashTable *seen; /* the keys that have a line, or that must not get one */
    GString *text;
    size_t lines;
    bool with_refusals;
};

/* LLVM splits a line at quotes and semicolons, so a name that has one could turn a veto into something else.
 */
static bool is_plain(const char *text)
{
    for (; *text; text++)
        if (g_ascii_iscntrl(*text) || *text == '\'' || *text == ';')
            return false;
    return true;
}

/* Records a call's key, which LLVM makes of the callee and the chain. Returns whether the key is new. */
static bool note(const struct writer *writer, const char *callee, const char *chain)
{
    return g_hash_table_add(writer->seen, g_strconcat(callee, " ", chain, NULL));
}

static void add_veto(struct writer *writer, uint32_t site, uint32_t function)
{
    const char *callee = plan_facts(writer->plan, function)->name;
    g_autofree char *chain = site_chain(writer->plan, site);
    if (!plan_call(writer->plan, site)->placed || !is_plain(callee) || strchr(callee, ' ') ||
        !is_plain(chain) || !note(writer, callee, chain))
        return;
    /* LLVM needs a caller here, and makes no use of it. */
    g_string_append_printf(writer->text, ": '%s' will not be inlined into '_' at callsite %s;\n", callee,
                           chain);
    writer->lines++;
}

static bool is_sure(const struct writer *writer, const struct site *site, int64_t cost, int64_t threshold)
{
    const struct plan *plan = writer->plan;
    return writer->with_refusals && site->count && cost >= MAX(SURE_COST, SURE_FACTOR * threshold) &&
           cost < MOST_BONUS * rules_integer(&plan->rules, P_HOT_CALLSITE_THRESHOLD);
}

/*
 * One key stands for every module's copy of a call. If any copy is inlined, no veto is written, and LLVM
 * decides on each.
 */
static void add_decisions(struct writer *writer, enum lto_step first, enum lto_step last)
{
    const struct plan *plan = writer->plan;
    const struct decision *all = plan->decisions->at, *end = all + plan->decisions->len;
    for (const struct decision *decision = all; decision < end; decision++) {
        if (decision->step < first || decision->step > last || decision->inliner != BY_CGSCC ||
            !decision->inlined)
            continue;
        g_autofree char *chain = site_chain(plan, decision->site);
        note(writer, plan_facts(plan, decision->callee)->name, chain);
    }
    for (const struct decision *decision = all; decision < end; decision++)
        if (decision->step >= first && decision->step <= last && decision->inliner == BY_CGSCC &&
            (decision->reason == REASON_VETOED || decision->reason == REASON_FRAME ||
             (decision->reason == REASON_TOO_COSTLY &&
              is_sure(writer, &plan->sites[decision->site], decision->cost, decision->threshold))))
            add_veto(writer, decision->site, decision->callee);
}

static int64_t link_threshold(const struct plan *plan, uint32_t site)
{
    uint32_t module = plan_facts(plan, plan_root(plan, site))->module;
    const struct rules rules = step_rules(&plan->rules, &plan->graph->program->modules[module], true);
    return rules_integer(&rules, P_INLINE_THRESHOLD);
}

/* Also vetoes calls whose callees the simulator did not import, because the real ThinLTO may import them. */
static void add_unseen(struct writer *writer, const struct pipeline *pipeline)
{
    struct plan *plan = expanded_plan(pipeline);
    g_autoptr(Uint32Array) sites = array_new(Uint32Array);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (pipeline->functions[f].linked)
            plan_list_sites(plan, expanded_root(pipeline, f), sites);
    for (guint i = 0; i < sites->len; i++) {
        uint32_t index = sites->at[i];
        const struct site *site = &plan->sites[index];
        if (!site->variant || site->variant->simplified_verdict != VERDICT_BY_COST || site->decision != NONE)
            continue;
        const struct directive *directive =
            directives_match(plan->vetoes, plan, index, site->callee).directive;
        if ((directive && directive->kind & DIRECTIVE_VETO_LINK) ||
            stack_over_limit(plan, index, BODY_ORIGINAL) ||
            is_sure(writer, site, site->variant->simplified_cost, link_threshold(plan, index)))
            add_veto(writer, index, site->callee);
    }
}

struct replay replay_for(const struct pipeline *pipeline, enum lto_step first, enum lto_step last,
                         bool with_refusals)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct writer writer = {expanded_plan(pipeline), seen, text, 0, with_refusals};
    add_decisions(&writer, first, last);
    if (last == AT_LINK && pipeline->rules->build.lto == LTO_THIN)
        add_unseen(&writer, pipeline);
    if (!writer.lines)
        return (struct replay){0};
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return (struct replay){g_strdup(text->str),
                           g_strdup_printf("%s-%.12s.replay", first == AT_LINK ? "link" : "compile", digest),
                           writer.lines};
}

void replay_clear(struct replay *replay)
{
    g_free(replay->text);
    g_free(replay->name);
}

bool replay_named(const char *name)
{
    return g_regex_match_simple("^(compile|link)-[0-9a-f]{12}\\.replay$", name,
                                G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}
