/*
 * Groups the compiler's remarks and the simulator's decisions by function, and matches them by callee and
 * chain of call sites. For each function, it finds the first difference and guesses its cause.
 */
#include "sim/verify/agreement.h"

#include "sim/analysis/frames.h"

#include <inttypes.h>
#include <string.h>

/* One inlining, by either side. */
struct item {
    const char *callee, *chain;
    const char *key, *pair; /* the callee and the step, with the chain and without */
    enum lto_step step;
    const struct remark *remark;
    const struct listed_decision *listed;
};
DEFINE_ARRAY(ItemArray, struct item);

DEFINE_ARRAY(ListedDecisionPointerArray, const struct listed_decision *);

struct sides {
    const char *function;
    ItemArray *real, *simulated; /* in order */
    ListedDecisionPointerArray *refused;
};

struct comparison {
    const struct plan *plan;
    enum inliner inliner;
    uint32_t common_pairs;
    uint32_t distinct_pairs, distinct_common; /* the sum over both sides, and the number that both have */
    struct agreement *agreement;
    GHashTable *by_function, *defined;
    GHashTable *aliasees; /* from the name of each alias to that of its function */
    GPtrArray *functions; /* of struct sides, in the order first seen */
};

static void sides_free(void *data)
{
    struct sides *sides = data;
    array_unref(sides->real);
    array_unref(sides->simulated);
    array_unref(sides->refused);
    g_free(sides);
}

static struct sides *sides_of(struct comparison *comparison, const char *function)
{
    struct sides *sides = g_hash_table_lookup(comparison->by_function, function);
    if (!sides) {
        sides = g_new(struct sides, 1);
        *sides = (struct sides){function, array_new(ItemArray), array_new(ItemArray),
                                array_new(ListedDecisionPointerArray)};
        g_hash_table_insert(comparison->by_function, (char *)function, sides);
        g_ptr_array_add(comparison->functions, sides);
    }
    return sides;
}

static const char *intern(struct comparison *comparison, char *text)
{
    const char *kept = g_string_chunk_insert_const(comparison->agreement->strings, text);
    g_free(text);
    return kept;
}

/*
 * Returns the name by which to compare a function. It strips the suffix that ThinLTO gives a static, and
 * resolves an alias, such as a constructor's, because the two sides may know one body by different names.
 */
static const char *plain_name(struct comparison *comparison, const char *name)
{
    size_t length = name_length_before_lto(name);
    name = name[length] ? intern(comparison, g_strndup(name, length)) : name;
    const char *aliasee = g_hash_table_lookup(comparison->aliasees, name);
    return aliasee ? aliasee : name;
}

static struct item item_of(struct comparison *comparison, const char *callee, char *chain, enum lto_step step)
{
    struct item item = {.callee = intern(comparison, g_strdup(plain_name(comparison, callee))),
                        .chain = intern(comparison, chain),
                        .step = step};
    item.pair = intern(comparison, g_strconcat(item.callee, "\n", lto_step_word(step), NULL));
    item.key = intern(comparison, g_strconcat(item.pair, "\n", item.chain, NULL));
    return item;
}

static void *key_of(const struct item *item, bool by_pair)
{
    return (void *)(by_pair ? item->pair : item->key);
}

/* Gives the position of the first of `items` that `others` lacks, or NONE, and counts those that it has. */
static uint32_t first_unmatched(const ItemArray *items, const ItemArray *others, bool by_pair,
                                uint32_t *common)
{
    g_autoptr(GHashTable) left = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < others->len; i++) {
        void *key = key_of(&others->at[i], by_pair);
        g_hash_table_insert(left, key,
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(left, key)) + 1));
    }
    uint32_t first = NONE;
    *common = 0;
    for (guint i = 0; i < items->len; i++) {
        void *key = key_of(&items->at[i], by_pair);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(left, key));
        if (count)
            g_hash_table_insert(left, key, GUINT_TO_POINTER(count - 1));
        *common += count > 0;
        first = count ? first : MIN(first, i);
    }
    return first;
}

static GHashTable *pairs_of(const ItemArray *items)
{
    GHashTable *pairs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < items->len; i++)
        g_hash_table_add(pairs, key_of(&items->at[i], true));
    return pairs;
}

static void count_distinct(struct comparison *comparison, const struct sides *sides)
{
    g_autoptr(GHashTable) real = pairs_of(sides->real), simulated = pairs_of(sides->simulated);
    comparison->distinct_pairs += g_hash_table_size(real) + g_hash_table_size(simulated);
    for (guint i = 0; i < sides->real->len; i++)
        comparison->distinct_common += g_hash_table_remove(simulated, key_of(&sides->real->at[i], true)) != 0;
}

static const struct decision *refusal_of(struct comparison *comparison, const struct sides *sides,
                                         const struct item *item)
{
    for (guint i = 0; i < sides->refused->len; i++) {
        const struct listed_decision *listed = sides->refused->at[i];
        const struct decision *decision = &listed->decision;
        if (decision->step != item->step)
            continue;
        if (decision->callee != NONE &&
            strcmp(plain_name(comparison, callee_name(listed->plan, decision->callee)), item->callee) != 0)
            continue;
        g_autofree char *chain = site_chain(listed->plan, decision->site);
        if (!strcmp(chain, item->chain))
            return decision;
    }
    return NULL;
}

static char *why_missed(struct comparison *comparison, const struct sides *sides, const struct item *item)
{
    const struct remark *remark = item->remark;
    const struct decision *refusal = refusal_of(comparison, sides, item);
    if (!g_hash_table_contains(comparison->defined, sides->function))
        return g_strdup(
            "the program has no such function: its module is missing, or was compiled by another path");
    if (!refusal && comparison->inliner == BY_CGSCC)
        return g_strdup("the simulator has no such call: an earlier decision or an import differs, or LLVM "
                        "made or copied the call while simplifying");
    if (!refusal)
        return g_strdup(
            "the simulator found no sampled call there: the IR or the profile is from another build");
    if (refusal->reason == REASON_SIZE_LIMIT)
        return g_strdup_printf("the simulated function had reached its limit of %" PRId64 " instructions: "
                               "its size drifted, or the build has other limits",
                               refusal->limit);
    if (remark->priced && refusal->threshold != NO_FIGURE && refusal->threshold != remark->threshold)
        return g_strdup_printf(
            "the compiler's threshold was %" PRId64 ", not %" PRId64 " (count %" PRIu64 ", hot from %" PRIu64
            "): %sgive the build's options with --llvm",
            remark->threshold, refusal->threshold, refusal->count, comparison->plan->rules.hot_count,
            comparison->inliner == BY_CGSCC ? "LLVM inferred another count, or else " : "");
    if (remark->priced && refusal->reason == REASON_TOO_COSTLY)
        return g_strdup_printf("the compiler's cost was %" PRId64 ", not %" PRId64, remark->cost,
                               refusal->cost);
    return g_strdup_printf("the simulator refused it, as %s: the build may have other options",
                           reason_meaning(refusal->reason));
}

static char *why_extra(const struct comparison *comparison, const struct sides *sides,
                       const struct decision *decision)
{
    bool last = sides->real->len && sides->real->len <= sides->simulated->len;
    for (guint i = 0; last && i < sides->real->len; i++)
        last = sides->real->at[i].key == sides->simulated->at[i].key;
    if (comparison->inliner == BY_CGSCC)
        return decision->cost == NO_FIGURE
                   ? g_strdup("the compiler had no such call left")
                   : g_strdup_printf("it costs %" PRId64 " against %" PRId64 " (count %" PRIu64
                                     "); the compiler had other figures, or had simplified the call away",
                                     decision->cost, decision->threshold, decision->count);
    if (!comparison->agreement->real)
        return g_strdup("the compiler reported no inlining at all: it needs the profile and "
                        "-Rpass=inline");
    if (decision->limit != NO_FIGURE && last && decision->size > decision->limit / 2)
        return g_strdup_printf("the compiler stopped here, at a simulated size of %" PRId64 " of %" PRId64
                               ": the size drifted, or the build has other limits",
                               decision->size, decision->limit);
    if (decision->threshold != NO_FIGURE && decision->cost >= decision->threshold - 25)
        return g_strdup_printf("its cost of %" PRId64 " is close to the threshold of %" PRId64,
                               decision->cost, decision->threshold);
    return g_strdup_printf(
        "the compiler had another hot count or threshold, or merged contexts otherwise (count %" PRIu64
        ", hot from %" PRIu64 "): give the build's options with --llvm",
        decision->count, comparison->plan->rules.hot_count);
}

static void compare_function(struct comparison *comparison, const struct sides *sides)
{
    struct agreement *agreement = comparison->agreement;
    const struct item *real = sides->real->at, *simulated = sides->simulated->at;
    uint32_t common = 0;
    first_unmatched(sides->real, sides->simulated, true, &common);
    comparison->common_pairs += common;
    count_distinct(comparison, sides);
    uint32_t missed = first_unmatched(sides->real, sides->simulated, false, &common);
    uint32_t extra = first_unmatched(sides->simulated, sides->real, false, &common);
    agreement->common += common;
    agreement->same_order &= sides->real->len == sides->simulated->len;
    for (guint i = 0; agreement->same_order && i < sides->real->len; i++)
        agreement->same_order = real[i].key == simulated[i].key;
    if (missed == NONE && extra == NONE)
        return;
    const struct item *item = missed <= extra ? &real[missed] : &simulated[extra];
    char *cause = item->remark ? why_missed(comparison, sides, item)
                               : why_extra(comparison, sides, &item->listed->decision);
    struct divergence divergence = {intern(comparison, g_strdup(sides->function)),
                                    item->callee,
                                    item->chain,
                                    intern(comparison, cause),
                                    item->remark != NULL,
                                    sides->real->len + sides->simulated->len - (2 * common)};
    array_push(agreement->divergences, divergence);
}

static void add_decisions(struct comparison *comparison, const struct outcomes *outcomes, unsigned steps)
{
    const struct plan *plan = comparison->plan;
    for (guint i = 0; i < outcomes->decisions->len; i++) {
        const struct listed_decision *listed = outcomes_decision(outcomes, i);
        const struct decision *decision = &listed->decision;
        if (listed->inliner != comparison->inliner || !(steps & 1U << decision->step))
            continue;
        struct sides *sides =
            sides_of(comparison, plain_name(comparison, plan_facts(plan, decision->caller)->name));
        if (!decision->inlined) {
            array_push(sides->refused, listed);
            continue;
        }
        struct item item = item_of(comparison, callee_name(plan, decision->callee),
                                   site_chain(listed->plan, decision->site), decision->step);
        item.listed = listed;
        array_push(sides->simulated, item);
        comparison->agreement->simulated++;
    }
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (function_defined(plan_facts(plan, f)))
            g_hash_table_add(comparison->defined, (char *)plain_name(comparison, plan_facts(plan, f)->name));
}

static enum lto_step step_of(const struct outcomes *outcomes, const struct remark *remark)
{
    const struct plan *plan = outcomes->runner->plan;
    if (plan->rules.build.lto == LTO_NONE)
        return plan->step;
    return remark->at_link ? AT_LINK : AT_COMPILE;
}

unsigned remarks_steps(const struct outcomes *outcomes, const struct remarks *remarks, enum inliner inliner)
{
    unsigned steps = 0;
    for (guint i = 0; i < remarks->all->len; i++)
        if (remarks->all->at[i].by_loader == (inliner == BY_POLICY))
            steps |= 1U << step_of(outcomes, &remarks->all->at[i]);
    return steps;
}

static int most_differences_first(const void *a, const void *b)
{
    return COMPARE(((const struct divergence *)b)->differences, ((const struct divergence *)a)->differences);
}

static GHashTable *list_aliasees(const struct program *program)
{
    GHashTable *aliasees = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = 0; f < program->function_count; f++)
        if (function_is_alias(program, f))
            g_hash_table_insert(aliasees, (char *)program->functions[f].name,
                                (char *)program->functions[program->functions[f].owner].name);
    return aliasees;
}

struct agreement agreement_measure(const struct outcomes *outcomes, const struct remarks *remarks,
                                   enum inliner inliner, unsigned steps)
{
    struct agreement agreement = {.same_order = true,
                                  .divergences = array_new(DivergenceArray),
                                  .strings = g_string_chunk_new(1 << 16)};
    g_autoptr(GHashTable) by_function = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(sides_free);
    g_autoptr(GHashTable) aliasees = list_aliasees(outcomes->runner->plan->graph->program);
    struct comparison comparison = {
        outcomes->runner->plan, inliner, .agreement = &agreement, by_function, defined, aliasees, functions};
    for (guint i = 0; i < remarks->all->len; i++) {
        const struct remark *remark = &remarks->all->at[i];
        enum lto_step step = step_of(outcomes, remark);
        if (remark->by_loader != (inliner == BY_POLICY) || !(steps & 1U << step))
            continue;
        agreement.real++;
        struct item item = item_of(&comparison, remark->callee, g_strdup(remark->chain), step);
        item.remark = remark;
        array_push(sides_of(&comparison, plain_name(&comparison, remark->caller))->real, item);
    }
    add_decisions(&comparison, outcomes, steps);
    for (guint i = 0; i < functions->len; i++)
        compare_function(&comparison, functions->pdata[i]);
    array_sort(agreement.divergences, most_differences_first);
    double all = (double)agreement.real + agreement.simulated;
    agreement.score = all > 0 ? 2.0 * agreement.common / all : 1;
    agreement.pair_score = all > 0 ? 2.0 * comparison.common_pairs / all : 1;
    agreement.distinct_score =
        comparison.distinct_pairs ? 2.0 * comparison.distinct_common / comparison.distinct_pairs : 1;
    return agreement;
}

void agreement_clear(struct agreement *agreement)
{
    array_unref(agreement->divergences);
    g_string_chunk_free(agreement->strings);
}
