#include "sim/analysis/diff.h"

#include "callgraph/support/json_text.h"
#include "callgraph/support/pair_map.h"
#include "sim/analysis/saved_result.h"

#include <math.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

double diff_figure(const struct diff *diff, int side, const char *key)
{
    return number_in(json_object_get(diff->results[side], "summary"), key);
}

static int largest_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order =
        COMPARE(fabs(b->text_bytes[NEW] - b->text_bytes[OLD]), fabs(a->text_bytes[NEW] - a->text_bytes[OLD]));
    if (!order)
        order = COMPARE(fabs(b->calls[NEW] - b->calls[OLD]), fabs(a->calls[NEW] - a->calls[OLD]));
    return order ? order : strcmp(a->name, b->name);
}

static void keep_if_changed(ChangeArray *changes, const struct change *change)
{
    if (change->text_bytes[OLD] != change->text_bytes[NEW] || change->calls[OLD] != change->calls[NEW] ||
        change_moves_level(change))
        array_push(changes, *change);
}

static ChangeArray *changes_in(const struct diff *diff, const char *list)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct change other = {.name = DIFF_OTHER};
    for (int side = OLD; side <= NEW; side++) {
        other.text_bytes[side] = diff_figure(diff, side, "text_bytes");
        other.calls[side] = diff_figure(diff, side, "calls");
        size_t i = 0;
        const json_t *row = NULL;
        json_array_foreach (json_object_get(diff->results[side], list), i, row) {
            const char *name = text_in(row, "name");
            struct change *change = g_hash_table_lookup(by_name, name);
            if (!change) {
                change = g_memdup2(&(struct change){.name = name}, sizeof *change);
                g_hash_table_insert(by_name, (char *)name, change);
            }
            change->text_bytes[side] += number_in(row, "text_bytes");
            change->calls[side] += number_in(row, "calls");
            change->levels[side] = text_in(row, "optimize_for");
            other.text_bytes[side] -= number_in(row, "text_bytes");
            other.calls[side] -= number_in(row, "calls");
        }
    }
    ChangeArray *changes = array_new(ChangeArray);
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_name);
    for (void *change = NULL; g_hash_table_iter_next(&each, NULL, &change);)
        keep_if_changed(changes, change);
    array_sort(changes, largest_first);
    keep_if_changed(changes, &other);
    return changes;
}

static json_t *next_listed(const void *result, enum inliner inliner, guint *next)
{
    const json_t *list = json_object_get(result, saved_result_list(inliner));
    return json_incref(json_array_get(list, (*next)++));
}

struct decision_source diff_listed_decisions(const json_t *result)
{
    return (struct decision_source){next_listed, result};
}

json_t *diff_decision(const struct diff *diff, struct decision_place place)
{
    const struct decision_source *source = &diff->sources[place.side];
    return place.after ? source->next(source->data, place.inliner, &(guint){place.after - 1}) : NULL;
}

enum { POLICY, CGSCC };
static const uint8_t inliners[] = {[POLICY] = BY_POLICY, [CGSCC] = BY_CGSCC};

/* The decisions on one context. There can be several: a line may call one function twice. */
struct tally {
    struct decision_place any;
    unsigned inlined[2][2]; /* by side and inliner */
    guint seen[2][2][2];    /* by side, inliner, and whether inlined: the `after` of the last */
};
DEFINE_ARRAY(TallyArray, struct tally);

/*
 * Hashes what identifies a call. The context is not enough, because an exposed call has the context of the
 * one that exposed it, and a very long context loses its caller.
 */
static XXH128_hash_t context_digest(const json_t *decision)
{
    g_autofree char *key = g_strconcat(json_is_true(json_object_get(decision, "exposed")) ? "+" : "-",
                                       text_in(decision, "caller"), "\n", text_in(decision, "context"), NULL);
    return XXH3_128bits(key, strlen(key));
}

static void tally_decisions(const struct diff *diff, GHashTable *by_context, TallyArray *tallies, int side,
                            int inliner)
{
    const struct decision_source *source = &diff->sources[side];
    struct decision_place place = {.side = (uint8_t)side, .inliner = inliners[inliner]};
    for (json_t *decision = NULL; (decision = source->next(source->data, place.inliner, &place.after));
         json_decref(decision)) {
        XXH128_hash_t key = context_digest(decision);
        uint32_t index = pair_map_get(by_context, key.high64, key.low64);
        if (index == NONE) {
            index = tallies->len;
            pair_map_set(by_context, key.high64, key.low64, index);
            array_push(tallies, (struct tally){.any = place});
        }
        struct tally *tally = &tallies->at[index];
        bool inlined = json_is_true(json_object_get(decision, "inlined"));
        tally->inlined[side][inliner] += inlined;
        tally->seen[side][inliner][inlined] = place.after;
    }
}

static struct decision_place last_seen(const struct tally *tally, int side, int inliner, bool inlined)
{
    return (struct decision_place){tally->seen[side][inliner][inlined], (uint8_t)side, inliners[inliner]};
}

/* Takes one of the inlinings that the other side does not match, if any is left. */
static struct verdict_of_side next_verdict(struct tally *tally, int side)
{
    struct decision_place refused = last_seen(tally, side, POLICY, false),
                          left = last_seen(tally, side, CGSCC, false);
    if (tally->inlined[side][POLICY]) {
        tally->inlined[side][POLICY]--;
        return (struct verdict_of_side){.outcome = "policy", .policy = last_seen(tally, side, POLICY, true)};
    }
    if (tally->inlined[side][CGSCC]) {
        tally->inlined[side][CGSCC]--;
        return (struct verdict_of_side){"cleanup", refused, last_seen(tally, side, CGSCC, true)};
    }
    return (struct verdict_of_side){refused.after || left.after ? "called" : "absent", refused, left};
}

static void add_differences(const struct diff *diff, ChangedCallArray *calls, struct tally *tally)
{
    unsigned left[2] = {0};
    for (int inliner = POLICY; inliner <= CGSCC; inliner++) {
        unsigned common = MIN(tally->inlined[OLD][inliner], tally->inlined[NEW][inliner]);
        for (int side = OLD; side <= NEW; side++) {
            tally->inlined[side][inliner] -= common;
            left[side] += tally->inlined[side][inliner];
        }
    }
    for (unsigned i = 0; i < MAX(left[OLD], left[NEW]); i++) {
        struct changed_call call = {.decision = tally->any};
        for (int side = OLD; side <= NEW; side++) {
            struct verdict_of_side verdict = next_verdict(tally, side);
            call.sides[side] = verdict;
            json_auto_t *decision =
                diff_decision(diff, verdict.policy.after ? verdict.policy : verdict.cgscc);
            call.count = MAX(call.count, number_in(decision, "count"));
            call.knock_on |= !decision;
        }
        array_push(calls, call);
    }
}

static int most_telling_first(const void *left, const void *right)
{
    const struct changed_call *a = left, *b = right;
    return a->knock_on != b->knock_on ? COMPARE(a->knock_on, b->knock_on) : COMPARE(b->count, a->count);
}

static ChangedCallArray *changed_calls(const struct diff *diff)
{
    g_autoptr(GHashTable) by_context = pair_map_new();
    g_autoptr(TallyArray) tallies = array_new(TallyArray);
    for (int side = OLD; side <= NEW; side++)
        for (int inliner = POLICY; inliner <= CGSCC; inliner++)
            tally_decisions(diff, by_context, tallies, side, inliner);
    ChangedCallArray *calls = array_new(ChangedCallArray);
    for (guint i = 0; i < tallies->len; i++)
        add_differences(diff, calls, &tallies->at[i]);
    array_sort(calls, most_telling_first);
    return calls;
}

struct diff *diff_new(json_t *const results[2], const struct decision_source sources[2])
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.results = {json_incref(results[OLD]), json_incref(results[NEW])},
                          .sources = {sources[OLD], sources[NEW]}};
    diff->functions = changes_in(diff, "functions");
    diff->callees = changes_in(diff, "callees");
    diff->calls = changed_calls(diff);
    return diff;
}

void diff_free(struct diff *diff)
{
    json_decref(diff->results[OLD]);
    json_decref(diff->results[NEW]);
    array_unref(diff->functions);
    array_unref(diff->callees);
    array_unref(diff->calls);
    g_free(diff);
}
