#include "sim/analysis/diff.h"

#include <math.h>
#include <string.h>

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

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

static void keep_if_changed(GArray *changes, const struct change *change)
{
    if (change->text_bytes[OLD] != change->text_bytes[NEW] || change->calls[OLD] != change->calls[NEW])
        g_array_append_vals(changes, change, 1);
}

static GArray *changes_in(const struct diff *diff, const char *list)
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
            if (!change)
                g_hash_table_insert(by_name, (char *)name,
                                    change = g_memdup2(&(struct change){.name = name}, sizeof *change));
            change->text_bytes[side] += number_in(row, "text_bytes");
            change->calls[side] += number_in(row, "calls");
            other.text_bytes[side] -= number_in(row, "text_bytes");
            other.calls[side] -= number_in(row, "calls");
        }
    }
    GArray *changes = ARRAY_OF(struct change);
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_name);
    for (void *change = NULL; g_hash_table_iter_next(&each, NULL, &change);)
        keep_if_changed(changes, change);
    g_array_sort(changes, largest_first);
    keep_if_changed(changes, &other);
    return changes;
}

enum { POLICY, CLEANUP };

/* The decisions on one context. There can be several: a line may call one function twice. */
struct tally {
    const json_t *any;
    unsigned inlined[2][2];      /* by side and stage */
    const json_t *seen[2][2][2]; /* by side, stage, and whether inlined */
};

static void tally_decisions(GHashTable *by_context, GPtrArray *tallies, const json_t *list, int side,
                            int stage)
{
    size_t i = 0;
    const json_t *decision = NULL;
    json_array_foreach (list, i, decision) {
        /* An exposed call has the context of the one that exposed it, and a very long context is cut. */
        bool exposed = json_is_true(json_object_get(decision, "exposed"));
        char *key = g_strconcat(exposed ? "+" : "-", text_in(decision, "caller"), "\n",
                                text_in(decision, "context"), NULL);
        struct tally *tally = g_hash_table_lookup(by_context, key);
        if (!tally)
            g_ptr_array_add(tallies, tally = g_memdup2(&(struct tally){.any = decision}, sizeof *tally));
        g_hash_table_insert(by_context, key, tally);
        bool inlined = json_is_true(json_object_get(decision, "inlined"));
        tally->inlined[side][stage] += inlined;
        tally->seen[side][stage][inlined] = decision;
    }
}

/* Takes one of the inlinings that the other side does not match, if any is left. */
static struct verdict_of_side next_verdict(struct tally *tally, int side)
{
    const json_t *refused = tally->seen[side][POLICY][false], *left = tally->seen[side][CLEANUP][false];
    if (tally->inlined[side][POLICY]) {
        tally->inlined[side][POLICY]--;
        return (struct verdict_of_side){"policy", tally->seen[side][POLICY][true], NULL};
    }
    if (tally->inlined[side][CLEANUP]) {
        tally->inlined[side][CLEANUP]--;
        return (struct verdict_of_side){"cleanup", refused, tally->seen[side][CLEANUP][true]};
    }
    return (struct verdict_of_side){refused || left ? "called" : "absent", refused, left};
}

static void add_differences(GArray *calls, struct tally *tally)
{
    unsigned left[2] = {0};
    for (int stage = POLICY; stage <= CLEANUP; stage++) {
        unsigned common = MIN(tally->inlined[OLD][stage], tally->inlined[NEW][stage]);
        for (int side = OLD; side <= NEW; side++)
            left[side] += tally->inlined[side][stage] -= common;
    }
    for (unsigned i = 0; i < MAX(left[OLD], left[NEW]); i++) {
        struct changed_call call = {.decision = tally->any};
        for (int side = OLD; side <= NEW; side++) {
            struct verdict_of_side verdict = call.sides[side] = next_verdict(tally, side);
            call.count =
                MAX(call.count, number_in(verdict.policy ? verdict.policy : verdict.cleanup, "count"));
            call.knock_on |= !verdict.policy && !verdict.cleanup;
        }
        g_array_append_val(calls, call);
    }
}

static int most_telling_first(const void *left, const void *right)
{
    const struct changed_call *a = left, *b = right;
    return a->knock_on != b->knock_on ? COMPARE(a->knock_on, b->knock_on) : COMPARE(b->count, a->count);
}

static GArray *changed_calls(const struct diff *diff)
{
    g_autoptr(GHashTable) by_context = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    for (int side = OLD; side <= NEW; side++) {
        tally_decisions(by_context, tallies, json_object_get(diff->results[side], "decisions"), side, POLICY);
        tally_decisions(by_context, tallies, json_object_get(diff->results[side], "cleanup_decisions"), side,
                        CLEANUP);
    }
    GArray *calls = ARRAY_OF(struct changed_call);
    for (guint i = 0; i < tallies->len; i++)
        add_differences(calls, tallies->pdata[i]);
    g_array_sort(calls, most_telling_first);
    return calls;
}

struct diff *diff_new(json_t *old, json_t *new)
{
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.results = {json_incref(old), json_incref(new)}};
    diff->functions = changes_in(diff, "functions");
    diff->callees = changes_in(diff, "callees");
    diff->calls = changed_calls(diff);
    return diff;
}

void diff_free(struct diff *diff)
{
    json_decref(diff->results[OLD]);
    json_decref(diff->results[NEW]);
    g_array_unref(diff->functions);
    g_array_unref(diff->callees);
    g_array_unref(diff->calls);
    g_free(diff);
}
