#include "importer/feeds.h"

#include "importer/isolate.h"
#include "importer/source/ir.h"

struct waiting {
    uint32_t function, variant, call;
    struct shape *shape;
    uint32_t *feeders; /* for each argument, the call that gives it, or NONE */
};
DEFINE_ARRAY(WaitingArray, struct waiting);

struct feeds {
    struct program *program;
    WaitingArray *waiting;
    GHashTable *results; /* function and variant to the constant that it returns */
};

struct feeds *feeds_new(struct program *program)
{
    struct feeds *feeds = g_new(struct feeds, 1);
    *feeds = (struct feeds){
        program, array_new(WaitingArray),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
    return feeds;
}

static void forget_waiting(struct feeds *feeds)
{
    while (feeds->waiting->len) {
        struct waiting waiting = array_pop(feeds->waiting);
        g_free(waiting.shape);
        g_free(waiting.feeders);
    }
}

void feeds_free(struct feeds *feeds)
{
    forget_waiting(feeds);
    array_unref(feeds->waiting);
    g_hash_table_unref(feeds->results);
    g_free(feeds);
}

static GBytes *key_of(uint32_t function, uint32_t variant)
{
    return g_bytes_new((uint32_t[]){function, variant}, 2 * sizeof(uint32_t));
}

void feeds_note_result(struct feeds *feeds, uint32_t function, uint32_t variant, LLVMValueRef result)
{
    if (LLVMIsAConstantInt(result))
        g_hash_table_insert(feeds->results, key_of(function, variant), result);
}

void feeds_note_call(struct feeds *feeds, uint32_t function, uint32_t variant, LLVMValueRef call,
                     const struct shape *shape)
{
    g_autofree uint32_t *feeders = g_new(uint32_t, shape->argument_count);
    bool any = false;
    for (uint32_t i = 0; i < shape->argument_count; i++) {
        LLVMValueRef value = LLVMGetOperand(call, i);
        bool fed = ir_is_call(value) && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind;
        feeders[i] = fed ? isolate_tag(value).call : NONE;
        any |= fed;
    }
    if (!any)
        return;
    struct waiting waiting = {function, variant, isolate_tag(call).call, g_memdup2(shape, shape_size(shape)),
                              g_steal_pointer(&feeders)};
    array_push(feeds->waiting, waiting);
}

static const struct step *step_of(const struct function *function, uint32_t variant, uint32_t call)
{
    return variant_step(function, variant == NONE ? NULL : &function->variants[variant], call);
}

/* Puts the constant of the first feeder that has one into the shape, and gives that feeder. */
static uint32_t feed_shape(const struct feeds *feeds, struct waiting *waiting)
{
    const struct function *function = &feeds->program->functions[waiting->function];
    uint32_t feeder = NONE;
    for (uint32_t i = 0; i < waiting->shape->argument_count; i++) {
        const struct step *step =
            waiting->feeders[i] == NONE ? NULL : step_of(function, waiting->variant, waiting->feeders[i]);
        g_autoptr(GBytes) key = step && step->variant != NONE
                                    ? key_of(feeds->program->functions[step->callee].owner, step->variant)
                                    : NULL;
        LLVMValueRef constant = key ? g_hash_table_lookup(feeds->results, key) : NULL;
        if (constant && (feeder == NONE || feeder == step->call)) {
            waiting->shape->arguments[i].constant = constant;
            feeder = step->call;
        }
    }
    return feeder;
}

void feeds_resolve(struct feeds *feeds, uint32_t (*variant_for)(void *, struct shape *, uint32_t), void *data)
{
    for (guint i = 0; i < feeds->waiting->len; i++) {
        struct waiting *waiting = &feeds->waiting->at[i];
        struct function *function = &feeds->program->functions[waiting->function];
        /* A whole variant has the feeds of the body. */
        if (waiting->variant != NONE && function->variants[waiting->variant].whole)
            continue;
        struct feed feed = {feed_shape(feeds, waiting), waiting->call, NONE};
        if (feed.feeder == NONE)
            continue;
        feed.variant = variant_for(data, g_steal_pointer(&waiting->shape),
                                   step_of(function, waiting->variant, feed.call)->variant);
        struct feed_list *list =
            waiting->variant == NONE ? &function->feeds : &function->variants[waiting->variant].feeds;
        list->all = g_renew(struct feed, list->all, list->count + 1);
        list->all[list->count++] = feed;
    }
    forget_waiting(feeds);
}
