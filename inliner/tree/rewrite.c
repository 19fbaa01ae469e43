/*
 * Every rewrite takes the same three steps for each subtree that is not in the cache. It first writes the new
 * tree's own calls, with the source's subtrees still hanging at them. It then replaces each of those by its
 * own rewrite. Last, it interns the result. Trees can be too deep for recursion, so there is an explicit
 * stack.
 */
#include "inliner/tree/rewrite.h"

/* A subtree to rewrite, with all that the result depends on. */
struct task {
    const struct tree *source;     /* may be NULL for a copy */
    const struct variant *variant; /* of the call above; NULL for a root */
    uint32_t function;
    uint8_t distribution_factor;
    bool dead_end, trivial; /* of the call above */
    bool is_root;
    uint32_t first,
        next; /* in the scratch calls: its own, and the first whose subtree is still the source's */
};
DEFINE_ARRAY(TaskArray, struct task);

/* Where a new call came from. */
struct link {
    const struct rewritten *below; /* NULL if its subtree is the source's */
    uint32_t from;                 /* in the source's calls, or NONE */
    bool descends;                 /* Its subtree is to be rewritten. */
};
DEFINE_ARRAY(LinkArray, struct link);

struct rewrite_scratch {
    TaskArray tasks;
    TreeCallArray calls; /* of each task in turn, so that the last task can add to its own */
    LinkArray links;     /* beside `calls` */
    Uint32Array origins;
    AnnotationArray annotations;
};

struct rewriter {
    struct tree_store *store;
    enum cached kind;
    const struct plan_reach *reach; /* for CACHED_PLANNED_COPY; otherwise NULL */
    struct rewrite_scratch *scratch;
};

static uint32_t add_call(struct rewrite_scratch *scratch, struct tree_call call, uint32_t from)
{
    array_push(&scratch->links, (struct link){.from = from});
    return array_push(&scratch->calls, call)->len - 1;
}

/* --- Copying --- */

static bool has_body(const struct rewriter *rewriter, uint32_t callee)
{
    const struct plan_reach *reach = rewriter->reach;
    return !reach || reach->module == NONE ||
           (reach->places[callee] != NONE && graph_facts(rewriter->store->graph, callee)->variants);
}

static void copy_annotation(struct tree_call *call, const struct tree_call *source)
{
    call->count = source->state == SITE_INLINED ? source->count : 0;
    call->counted = source->counted;
    call->barred = source->barred;
    call->doublings = source->doublings;
    call->dead_end |= source->dead_end;
    call->aliased &= source->aliased;
}

static void feed_calls(const struct rewriter *rewriter, const struct task *task, uint32_t feeder)
{
    const struct tree_store *store = rewriter->store;
    struct feed_list feeds = call_feeds(graph_facts(store->graph, task->function), task->variant);
    for (const struct feed *feed = feeds.all; feeds.count--; feed++) {
        struct tree_call *fed = &rewriter->scratch->calls.at[task->first + feed->call];
        if (feed->feeder == feeder && fed->state == SITE_OPEN)
            fed->variant =
                call_fed_variant(store->graph, store->scope, task->function, task->variant, feed, true);
    }
}

/* Does at one new call what was done at one of the source's. */
static void copy_call(const struct rewriter *rewriter, const struct task *task, uint32_t index, uint32_t from)
{
    const struct graph *graph = rewriter->store->graph;
    const struct tree_call *source = &task->source->calls[from];
    struct tree_call *call = &rewriter->scratch->calls.at[index];
    bool same_callee = graph_same_symbol(graph, call->callee, source->callee);
    rewriter->scratch->links.at[index].from = from;
    if (rewriter->store->scope == PLAN_BUILD) {
        copy_annotation(call, source);
        if (!rewriter->reach && same_callee && call->callee != source->callee)
            call_redirect(graph, &call->copy, source->callee);
    }
    if (source->state != SITE_INLINED || !call->variant || !same_callee || !has_body(rewriter, call->callee))
        return;
    call->state = SITE_INLINED;
    call->inlined = source->inlined;
    call->provenance = source->provenance;
    rewriter->scratch->links.at[index].descends = true;
    feed_calls(rewriter, task, index - task->first);
}

static void copy_promotion(const struct rewriter *rewriter, const struct task *task, uint32_t index,
                           uint32_t from)
{
    const struct graph *graph = rewriter->store->graph;
    TreeCallArray *calls = &rewriter->scratch->calls;
    const struct call_copy call = calls->at[index].copy;
    uint32_t target = task->source->calls[from].callee;
    if (call.callee != NONE) {
        /* Constants have made the call direct, so only that target is left. */
        if (call.state == SITE_OPEN && graph_same_symbol(graph, call.callee, target))
            copy_call(rewriter, task, index, from);
        return;
    }
    target = rewriter->store->scope == PLAN_BUILD ? graph->functions[target].body : target;
    if (!has_body(rewriter, target) || (rewriter->reach && !rewriter->reach->promotes))
        return;
    uint32_t direct = add_call(rewriter->scratch, tree_call_of(call_promoted(graph, &call, target)), NONE);
    while (calls->at[index].promoted != NONE)
        index = task->first + calls->at[index].promoted;
    calls->at[index].promoted = direct - task->first;
    copy_call(rewriter, task, direct, from);
}

static void start_copy(const struct rewriter *rewriter, const struct task *task)
{
    const struct tree_store *store = rewriter->store;
    const struct function *facts = graph_facts(store->graph, task->function);
    const struct call_copy above = {.variant = task->variant,
                                    .distribution_factor = task->distribution_factor,
                                    .dead_end = task->dead_end};
    TreeCallArray *calls = &rewriter->scratch->calls;
    for (uint32_t call = 0; call < facts->call_count; call++)
        add_call(rewriter->scratch, tree_call_of(call_folded(call)), NONE);
    const struct step *steps = task->is_root ? facts->body : task->variant->steps;
    for (uint32_t i = 0; i < (task->is_root ? facts->call_count : task->variant->step_count); i++)
        calls->at[task->first + steps[i].call].copy =
            call_open(store->graph, store->scope, task->function, &steps[i], task->is_root ? NULL : &above);

    /* Another module's copy of the function may have other calls, and then says nothing of these. */
    if (!task->source || task->source->call_count != facts->call_count)
        return;
    const struct tree_call *sources = task->source->calls;
    for (uint32_t call = 0, index = task->first; call < facts->call_count; call++, index++) {
        if (calls->at[index].state != SITE_OPEN)
            continue;
        /* What a build has folded away stays away, even if this variant does not know why. */
        if (store->scope == PLAN_BUILD && sources[call].state == SITE_FOLDED) {
            calls->at[index].state = SITE_FOLDED;
            continue;
        }
        copy_call(rewriter, task, index, call);
        for (uint32_t from = sources[call].promoted; from != NONE; from = sources[from].promoted)
            copy_promotion(rewriter, task, index, from);
    }
}

/* --- Simplifying --- */

static bool simplifies_away(const struct graph *graph, const struct task *task, const struct tree_call *call)
{
    if (call->is_promotion)
        return false;
    /* A tail recursion becomes a loop only in its own function. A copy that the loader made keeps the call.
     */
    if (call->dropped)
        return task->is_root || call->callee != task->function;
    /*
     * The profiled build inlined every trivial call too. If a block left no trace in any of those copies, it
     * was dead there.
     */
    return call->counted && task->trivial && graph_infers_call(graph, task->function, call->call);
}

static void start_simplifying(const struct rewriter *rewriter, const struct task *task)
{
    for (uint32_t i = 0; i < task->source->length; i++) {
        struct tree_call call = task->source->calls[i];
        bool descends = call.state == SITE_INLINED &&
                        (call.inlined->may_simplify || (call.trivial && call.inlined->infers_counts));
        if (simplifies_away(rewriter->store->graph, task, &call))
            call.state = SITE_FOLDED;
        uint32_t index = add_call(rewriter->scratch, call, i);
        rewriter->scratch->links.at[index].descends = descends;
    }
}

/* --- What the rewrites share --- */

static struct task task_at(enum cached kind, const struct tree *source, const struct call_copy *call)
{
    if (kind == CACHED_SIMPLIFIED)
        return (struct task){source, .function = source->function, .trivial = call->trivial};
    return (struct task){source, call->variant, call->callee, call->distribution_factor,
                         .dead_end = call->dead_end};
}

static struct cache_key key_of(const struct rewriter *rewriter, const struct task *task)
{
    const struct plan_reach *reach = rewriter->reach;
    uint32_t flags = (uint32_t)task->distribution_factor << 4 | (uint32_t)task->dead_end << 3 |
                     (uint32_t)task->trivial << 2 | (uint32_t)task->is_root << 1 | (reach && reach->promotes);
    return (struct cache_key){task->source,   (uintptr_t)task->variant,
                              task->function, reach ? reach->module : 0,
                              flags,          rewriter->kind};
}

/* The number of the source's open call that a new one came from, or of the first under it; or NONE. */
static uint32_t first_origin(const struct task *task, const struct tree_call *call, const struct link *link)
{
    return link->from != NONE && task->source->calls[link->from].state == call->state
               ? tree_offsets(task->source)[link->from].open
               : NONE;
}

static uint32_t open_calls_at(const struct tree_call *call)
{
    return call->state == SITE_INLINED ? call->inlined->open_count : call->state == SITE_OPEN;
}

static const uint32_t *find_origins(const struct rewriter *rewriter, const struct task *task,
                                    const struct tree *tree)
{
    const struct link *links = &rewriter->scratch->links.at[task->first];
    bool same = true;
    for (uint32_t i = 0; i < tree->length && same; i++)
        same = !open_calls_at(&tree->calls[i]) ||
               (first_origin(task, &tree->calls[i], &links[i]) == tree_offsets(tree)[i].open &&
                !(links[i].below && links[i].below->origins));
    if (same)
        return NULL;
    uint32_t *origins = array_resize(&rewriter->scratch->origins, tree->open_count)->at;
    for (uint32_t i = 0; i < tree->length; i++) {
        uint32_t first = first_origin(task, &tree->calls[i], &links[i]),
                 count = open_calls_at(&tree->calls[i]);
        for (uint32_t open = 0; open < count; open++) {
            uint32_t below = links[i].below ? rewritten_origin(links[i].below, open) : open;
            origins[tree_offsets(tree)[i].open + open] =
                first == NONE || below == NONE ? NONE : first + below;
        }
    }
    return store_copy(rewriter->store, origins, tree->open_count * sizeof *origins);
}

/* Gives the result if it is in the cache. Otherwise it puts the task on the stack, and gives NULL. */
static struct rewritten *find_or_start(const struct rewriter *rewriter, struct task task)
{
    const struct cache_key key = key_of(rewriter, &task);
    struct rewritten *found = store_find(rewriter->store, &key);
    if (found)
        return found;
    task.first = task.next = rewriter->scratch->calls.len;
    (rewriter->kind == CACHED_SIMPLIFIED ? start_simplifying : start_copy)(rewriter, &task);
    array_push(&rewriter->scratch->tasks, task);
    return NULL;
}

static struct rewritten *finish_task(const struct rewriter *rewriter)
{
    struct rewrite_scratch *scratch = rewriter->scratch;
    const struct task task = array_pop(&scratch->tasks);
    const struct cache_key key = key_of(rewriter, &task);
    const struct tree *tree = tree_intern(rewriter->store, task.function, &scratch->calls.at[task.first],
                                          scratch->calls.len - task.first);
    struct rewritten *result = store_add(rewriter->store, &key, sizeof *result);
    *result = (struct rewritten){tree, find_origins(rewriter, &task, tree), NULL};
    scratch->calls.len = scratch->links.len = task.first;
    return result;
}

static struct rewrite_scratch *scratch_of(struct tree_store *store)
{
    struct rewrite_scratch *scratch = store_scratch(store, SCRATCH_REWRITE, sizeof *scratch);
    /* A function without calls still points into these. */
    array_resize(&scratch->calls, 0);
    array_resize(&scratch->links, 0);
    return scratch;
}

static struct rewritten *rewrite(struct tree_store *store, enum cached kind, const struct plan_reach *reach,
                                 struct task top)
{
    struct rewrite_scratch *scratch = scratch_of(store);
    const struct rewriter rewriter = {store, kind, reach, scratch};
    struct rewritten *result = find_or_start(&rewriter, top);
    while (scratch->tasks.len) {
        struct task *task = &scratch->tasks.at[scratch->tasks.len - 1];
        if (result) {
            scratch->calls.at[task->next].inlined = result->tree;
            tree_call_forget_unread(&scratch->calls.at[task->next]);
            scratch->links.at[task->next++].below = result;
        }
        while (task->next < scratch->calls.len && !scratch->links.at[task->next].descends)
            task->next++;
        if (task->next == scratch->calls.len) {
            result = finish_task(&rewriter);
        } else {
            const struct tree_call *call = &scratch->calls.at[task->next];
            result = find_or_start(&rewriter, task_at(kind, call->inlined, &call->copy));
        }
    }
    return result;
}

struct rewritten *tree_copy_at(struct tree_store *store, const struct tree *source,
                               const struct call_copy *call)
{
    return rewrite(store, CACHED_COPY, NULL, task_at(CACHED_COPY, source, call));
}

struct rewritten *tree_copy_root(struct tree_store *store, const struct tree *source, uint32_t function)
{
    return rewrite(store, CACHED_COPY, NULL, (struct task){source, .function = function, .is_root = true});
}

struct rewritten *tree_copy_planned(struct tree_store *store, const struct tree *source, uint32_t function,
                                    const struct plan_reach *reach)
{
    return rewrite(store, CACHED_PLANNED_COPY, reach,
                   (struct task){source, .function = function, .is_root = true});
}

struct rewritten *tree_simplify(struct tree_store *store, const struct tree *source)
{
    return rewrite(store, CACHED_SIMPLIFIED, NULL,
                   (struct task){source, .function = source->function, .is_root = true});
}

struct ir_body rewritten_body(struct tree_store *store, struct rewritten *rewritten, struct ir_body source)
{
    const struct tree *tree = rewritten->tree;
    if (!tree->counted)
        return (struct ir_body){tree, NULL};
    if (!rewritten->origins && tree->open_count == source.tree->open_count)
        return (struct ir_body){tree, source.annotations};
    struct annotation *annotations = array_resize(&scratch_of(store)->annotations, tree->open_count)->at;
    rewritten_listing(store, rewritten);
    for (uint32_t open = 0; open < tree->open_count; open++)
        annotations[open] = rewritten_annotation(rewritten, source, open);
    return (struct ir_body){tree, store_intern(store, annotations, tree->open_count * sizeof *annotations)};
}
