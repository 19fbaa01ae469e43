#include "inliner/plan/directives.h"

#include "callgraph/containers/hash.h"
#include "inliner/plan/choices.h"
#include "inliner/plan/levels.h"

#include <string.h>

struct call_key key_start(const char *callee)
{
    return (struct call_key){XXH3_64bits(callee, strlen(callee)), 0};
}

static void add_frame(struct call_key *key, uint64_t name_hash, uint64_t location)
{
    *key = (struct call_key){HASH_OF(key->value, name_hash, location), key->frames + 1};
}

void key_add_frame(struct call_key *key, const char *function, uint64_t location)
{
    add_frame(key, XXH3_64bits(function, strlen(function)), location);
}

void key_add_call(struct call_key *key, const struct graph *graph, uint32_t function, uint32_t call)
{
    add_frame(key, graph->functions[function].name_hash,
              graph_location(graph, &graph_facts(graph, function)->calls[call].place));
}

const char *key_name(const struct plan *plan, uint32_t function)
{
    return plan_facts(plan, plan->graph->functions[function].body)->name;
}

/* Adds a site's frame to the key, and returns the site at which its instance is inlined. */
static uint32_t add_frame_of(struct call_key *key, const struct plan *plan, uint32_t site)
{
    const struct instance *instance = &plan->instances[plan->sites[site].instance];
    key_add_call(key, plan->graph, instance->function, plan->sites[site].call);
    return instance->site;
}

void key_add_site(struct call_key *key, const struct plan *plan, uint32_t site, uint32_t frames)
{
    for (; site != NONE && frames; frames--)
        site = add_frame_of(key, plan, site);
}

struct call_key site_key(const struct plan *plan, uint32_t site, uint32_t callee, uint32_t frames)
{
    struct call_key key = key_of_callee(plan->graph, callee);
    key_add_site(&key, plan, site, frames);
    return key;
}

static int by_key(const void *a, const void *b)
{
    return COMPARE(((const struct directive *)a)->key, ((const struct directive *)b)->key);
}

void directives_normalize(DirectiveArray *directives)
{
    uint32_t sorted = 1;
    while (sorted < directives->len && directives->at[sorted - 1].key < directives->at[sorted].key)
        sorted++;
    if (sorted >= directives->len)
        return;
    array_sort(directives, by_key);
    struct directive *all = directives->at;
    guint kept = 0;
    for (guint i = 0; i < directives->len; i++)
        if (i + 1 == directives->len || all[i + 1].key != all[i].key)
            all[kept++] = all[i];
    array_resize(directives, kept);
}

/* Uses interpolation search, which takes only a few steps because keys are evenly spread hashes. */
const struct directive *directives_find(const DirectiveArray *directives, uint64_t key)
{
    const struct directive *all = directives->at;
    uint64_t low_key = 0, high_key = UINT64_MAX;
    for (uint32_t low = 0, high = directives->len; low < high;) {
        double share = (double)(key - low_key) / ((double)(high_key - low_key) + 1);
        uint32_t guess = MIN(low + (uint32_t)(share * (high - low)), high - 1);
        if (all[guess].key == key)
            return &all[guess];
        if (all[guess].key < key) {
            low = guess + 1;
            low_key = all[guess].key;
        } else {
            high = guess;
            high_key = all[guess].key;
        }
    }
    return NULL;
}

struct directive_match directives_match(const DirectiveArray *directives, const struct plan *plan,
                                        uint32_t site, uint32_t callee)
{
    struct directive_match match = {0};
    if (!directives->len)
        return match;
    struct call_key key = key_of_callee(plan->graph, callee);
    while (site != NONE) {
        site = add_frame_of(&key, plan, site);
        const struct directive *directive = directives_find(directives, key.value);
        if (directive)
            match = (struct directive_match){directive, key.frames};
    }
    return match;
}

Uint64Array *directives_changed(const DirectiveArray *before, const DirectiveArray *after)
{
    Uint64Array *changed = array_new(Uint64Array);
    const struct directive *a = before->at, *a_end = a + before->len, *b = after->at, *b_end = b + after->len;
    while (a < a_end || b < b_end) {
        bool in_a = b == b_end || (a < a_end && a->key <= b->key),
             in_b = a == a_end || (b < b_end && b->key <= a->key);
        if (!in_a || !in_b || a->kind != b->kind)
            array_push(changed, in_a ? a->key : b->key);
        a += in_a;
        b += in_b;
    }
    return changed;
}

struct call_key level_key(const struct plan *plan, uint32_t function)
{
    return function == NONE ? key_start("") : key_of_callee(plan->graph, function);
}

Uint32Array *plan_list_levels(const struct plan *plan)
{
    Uint32Array *functions = array_new(Uint32Array);
    if (plan_asked_level(plan, NONE) != OPTIMIZE_UNSET)
        array_push(functions, NONE);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (plan->levels[f] != OPTIMIZE_UNSET)
            array_push(functions, f);
    return functions;
}

static void take_level(struct plan *plan, const DirectiveArray *directives, uint32_t function)
{
    const struct directive *directive = directives_find(directives, level_key(plan, function).value);
    if (directive && directive->kind >= DIRECTIVE_SPEED)
        plan_set_level(plan, function, (enum optimize_for)(directive->kind - DIRECTIVE_SPEED));
}

void plan_take_directives(struct plan *plan, const DirectiveArray *directives)
{
    bool has_levels = false;
    for (guint i = 0; i < directives->len; i++) {
        const struct directive *directive = &directives->at[i];
        has_levels |= directive->kind >= DIRECTIVE_SPEED;
        if (directive->kind < DIRECTIVE_FORCE)
            array_push(plan->vetoes, *directive);
    }
    if (!has_levels)
        return;
    take_level(plan, directives, NONE);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (graph_is_first_of_name(plan->graph, f))
            take_level(plan, directives, f);
}

void plan_list_level_directives(const struct plan *plan, DirectiveArray *directives)
{
    g_autoptr(Uint32Array) levelled = plan_list_levels(plan);
    for (guint i = 0; i < levelled->len; i++) {
        uint32_t function = levelled->at[i];
        directives_add(directives, level_key(plan, function),
                       level_directive(plan_asked_level(plan, function)));
    }
}

void plan_list_directives(const struct plan *plan, DirectiveArray *directives)
{
    plan_list_level_directives(plan, directives);
    array_append(directives, plan->vetoes->at, plan->vetoes->len);
    FOR_EACH_INLINED (i, plan)
        directives_add(directives, site_key(plan, plan->instances[i].site, plan->instances[i].function, NONE),
                       DIRECTIVE_FORCE);
    directives_normalize(directives);
}

void plan_veto(struct plan *plan, uint32_t site, uint32_t callee, enum directive_kind kind)
{
    directives_add(plan->vetoes, site_key(plan, site, callee, NONE), kind);
}

/*
 * Whether inlining makes the code larger. It saves one instruction each for the call, the return and each
 * argument.
 */
static bool grows(const struct plan *plan, const struct choice *choice)
{
    const struct call *call = plan_call(plan, choice->site);
    uint64_t copied =
        (uint64_t)plan_facts(plan, choice->callee)->simplified_size * choice->variant->share / 100;
    return !call->trivial && choice->variant->verdict == VERDICT_BY_COST && copied > call->arguments + 2 &&
           !choice_frees_callee(plan, choice);
}

void plan_veto_growth(struct plan *plan)
{
    g_autofree bool *decided = plan_sampled_functions(plan);
    /*
     * Include inlined functions too: ThinLTO imports a body as its own module has optimised it, even if every
     * call to it is inlined.
     */
    FOR_EACH_INLINED (i, plan)
        decided[plan->instances[i].function] = true;
    g_autoptr(ChoiceArray) choices = array_new(ChoiceArray);
    for (uint32_t site = 0; site < plan->site_count; site++)
        if (decided[plan_root(plan, site)])
            choices_at(plan, site, choices);
    for (guint i = 0; i < choices->len; i++) {
        const struct choice *choice = &choices->at[i];
        plan_veto(plan, choice->site, choice->callee, grows(plan, choice) ? DIRECTIVE_VETO : DIRECTIVE_LEAVE);
    }
}
