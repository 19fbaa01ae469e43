/*
 * The bound is the linear relaxation of a knapsack problem. Contexts that are not inlined merge into the
 * callee's own body, so each function has one inline tree. Every deeper node of a tree repeats a call that is
 * also at the top of some tree, so each call of the program is one item. Its value is the count of all its
 * contexts, and its weight is the growth of its cheapest copy.
 *
 * The calls to one function form a group, since inlining all the needed ones also removes that function's
 * body. Each group gives a concave envelope, and the segments of all envelopes, steepest first, make the
 * curve.
 */
#include "sim/bound/bound.h"

#include "sim/bound/items.h"

/* A piece of the curve: the further calls that are removed for some further IR instructions. */
struct segment {
    double size, calls;
};
DEFINE_ARRAY(SegmentArray, struct segment);

static int steepest_first(const void *left, const void *right)
{
    const struct segment *a = left, *b = right;
    return COMPARE(b->calls * a->size, a->calls * b->size);
}

static int item_order(const void *left, const void *right)
{
    const struct bound_item *a = left, *b = right;
    if (a->body != b->body)
        return COMPARE(a->body, b->body);
    /* Items that are free go first, even those that are worth nothing. */
    if (a->size == 0 || b->size == 0)
        return COMPARE(a->size, b->size);
    return COMPARE(b->calls * a->size, a->calls * b->size);
}

static int smallest_first(const void *left, const void *right)
{
    const struct segment *a = left, *b = right;
    return a->size != b->size ? COMPARE(a->size, b->size) : COMPARE(b->calls, a->calls);
}

/*
 * Appends the running totals of the items in order. With `dead`, they are for the case that the callee's body
 * is removed: its size is credited, and all the needed items are taken first.
 */
static void add_totals(SegmentArray *totals, const struct bound_item *items, uint32_t count, bool dead,
                       double body)
{
    struct segment sum = {dead ? -body : 0, 0};
    for (uint32_t i = 0; i < count && dead; i++)
        if (items[i].needed)
            sum = (struct segment){sum.size + items[i].size, sum.calls + items[i].calls};
    array_push(totals, sum);
    for (uint32_t i = 0; i < count; i++) {
        if (dead && items[i].needed)
            continue;
        sum = (struct segment){sum.size + items[i].size, sum.calls + items[i].calls};
        array_push(totals, sum);
    }
}

static struct segment between(struct segment from, struct segment to)
{
    return (struct segment){to.size - from.size, to.calls - from.calls};
}

/* Appends the steps of the totals' concave envelope, and gives the point at which it starts. */
static struct segment add_envelope(SegmentArray *segments, SegmentArray *totals)
{
    array_sort(totals, smallest_first);
    struct segment *hull = totals->at;
    uint32_t count = 1;
    for (guint i = 1; i < totals->len; i++) {
        if (hull[i].calls <= hull[count - 1].calls)
            continue;
        for (; count > 1; count--) {
            struct segment last = between(hull[count - 2], hull[count - 1]);
            struct segment next = between(hull[count - 1], hull[i]);
            if (steepest_first(&last, &next) < 0)
                break;
        }
        hull[count++] = hull[i];
    }
    for (uint32_t i = 1; i < count; i++) {
        struct segment step = between(hull[i - 1], hull[i]);
        array_push(segments, step);
    }
    return hull[0];
}

static struct segment add_groups(SegmentArray *segments, const struct plan *blank,
                                 const struct bound_items *items)
{
    g_autoptr(SegmentArray) totals = array_new(SegmentArray);
    struct segment start = {items->least_growth, 0};
    array_sort(items->list, item_order);
    const struct bound_item *all = items->list->at;
    for (uint32_t first = 0, end = 0; first < items->list->len; first = end) {
        uint32_t body = all[first].body;
        while (end < items->list->len && all[end].body == body)
            end++;
        array_resize(totals, 0);
        add_totals(totals, all + first, end - first, false, 0);
        if (body != NONE)
            add_totals(totals, all + first, end - first, true, (double)blank->functions[body].size);
        struct segment least = add_envelope(segments, totals);
        start = (struct segment){start.size + least.size, start.calls + least.calls};
    }
    return start;
}

BoundPointArray *bound_curve(const struct plan *blank)
{
    struct bound_items items = bound_items_of(blank);
    g_autoptr(SegmentArray) segments = array_new(SegmentArray);
    struct segment sum = add_groups(segments, blank, &items);
    array_unref(items.list);
    array_sort(segments, steepest_first);

    BoundPointArray *curve = array_new(BoundPointArray);
    for (guint i = 0; i <= segments->len; i++) {
        struct bound_point point = {sum.size / (double)MAX(blank->size, 1), sum.calls};
        array_push(curve, point);
        if (i < segments->len) {
            sum.size += segments->at[i].size;
            sum.calls += segments->at[i].calls;
        }
    }
    return curve;
}

BoundPointArray *bound_curve_of(const struct runner *runner)
{
    return bound_curve(prepared_graph_blank(runner->prepared, runner->prepared->scope));
}

double bound_at(const BoundPointArray *curve, double ir_growth)
{
    const struct bound_point *points = curve->at;
    guint next = 0;
    while (next < curve->len && points[next].ir_growth < ir_growth)
        next++;
    if (!next || next == curve->len)
        return points[next ? next - 1 : 0].calls;
    const struct bound_point *from = &points[next - 1], *to = &points[next];
    /* Calls are whole, so the bound is too; the margin covers the rounding of the growth. */
    double share = (ir_growth - from->ir_growth) / (to->ir_growth - from->ir_growth);
    return MIN(floor(((from->calls + (share * (to->calls - from->calls))) * (1 + 1e-9)) + 1e-6), to->calls);
}

double bound_share(const BoundPointArray *curve, double ir_growth, double calls_removed)
{
    double most = bound_at(curve, ir_growth);
    return most > 0 ? calls_removed / most : 1;
}
