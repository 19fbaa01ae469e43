/* What a step leaves of a module: the bodies that last, what they use, and the trees that its decisions are
 * in. */
#include "inliner/pipeline/object.h"

void object_free(struct object *object)
{
    if (!object)
        return;
    dependencies_clear(&object->dependencies);
    decision_log_clear(&object->log);
    array_clear(&object->bodies);
    array_clear(&object->uses);
    array_clear(&object->members);
    array_unref(object->vetoes);
    g_free(object);
}

/*
 * Each later step passes over all the uses, so a body that repeats one keeps only the hottest. `first` is
 * where the body's uses start.
 */
static void add_use(struct object *object, const struct ir_module *module, uint32_t first, struct use use)
{
    if (use.function == NONE)
        return;
    uint32_t *latest = &module->latest_uses[use.function];
    struct use *known = *latest >= first && *latest < object->uses.len ? &object->uses.at[*latest] : NULL;
    if (known && known->function == use.function && known->profiled == use.profiled &&
        known->aliased == use.aliased && (known->kind == USE_ADDRESS) == (use.kind == USE_ADDRESS))
        known->kind = MAX(known->kind, use.kind);
    else
        *latest = array_push(&object->uses, use)->len - 1;
}

static uint8_t kind_for(const struct ir_module *module, double count)
{
    struct validity *validity = &module->dependencies->validity;
    if (count_is_hot(validity, &module->rules, (uint64_t)count))
        return USE_HOT;
    return count_is_cold(validity, &module->rules, (uint64_t)ceil(count)) ? USE_COLD : USE_PLAIN;
}

/* A summary lists every target of the value profile, whether or not promotion would take it. */
static void add_targets(struct object *object, const struct ir_module *module, uint32_t first,
                        uint32_t function, struct annotation annotation)
{
    const struct value_profile *profile = annotation.targets;
    for (unsigned i = 0; i < VALUE_PROFILE_TARGETS && profile->names[i] != NONE; i++)
        add_use(object, module, first,
                (struct use){symbol_in_scope(module->graph, PLAN_BUILD, function, profile->names[i]),
                             kind_for(module, (double)annotation.count * profile->shares[i]),
                             .profiled = true});
}

/* Only a ThinLTO summary tells how hot they are. */
static void add_uses(struct object *object, const struct ir_module *module, struct member *member,
                     bool summary)
{
    struct tree_edit edit = {module->store, member->listing, false};
    uint32_t first = object->uses.len;
    for (uint32_t i = member->edges.first; i < span_end(member->edges); i++) {
        const struct edge edge = module->edges.at[i];
        if (edge.call == NONE) {
            add_use(object, module, first, (struct use){edge.target, .kind = USE_ADDRESS});
            continue;
        }
        const struct annotation annotation =
            summary ? body_annotation(member->body, edge.call) : (struct annotation){0};
        if (edge.target == NONE) {
            if (annotation.targets)
                add_targets(object, module, first, member->function, annotation);
            continue;
        }
        /* GlobalOpt has put the function in the place of an alias that the module defines. */
        bool aliased = edge.aliased && !ir_member(module, edge.target);
        if (aliased != edge.aliased)
            tree_edit_call(&edit, edge.call)->aliased = false;
        uint8_t kind = summary && edge.counted ? kind_for(module, (double)annotation.count) : USE_UNCOUNTED;
        add_use(object, module, first, (struct use){edge.target, kind, .aliased = aliased});
    }
    if (edit.started)
        member->body.tree = tree_edit_finish(&edit);
}

static void take_members(struct object *object, const struct ir_module *module)
{
    g_autoptr(GHashTable) deciding = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < object->log.steps.len && object->detail != DETAIL_ALL; i++)
        if (object->log.steps.at[i].promotion == NONE)
            g_hash_table_add(deciding, GUINT_TO_POINTER(object->log.steps.at[i].call));
    for (uint32_t i = 0; i < module->members.len; i++) {
        const struct member *member = &module->members.at[i];
        if (member->body.tree && (object->detail == DETAIL_ALL ||
                                  g_hash_table_contains(deciding, GUINT_TO_POINTER(member->function))))
            array_push(&object->members,
                       (struct object_member){member->body, member->function,
                                              member->alias == NONE ? member->function : member->alias});
    }
}

void object_take(struct object *object, struct ir_module *module, const struct job *job)
{
    FOR_EACH_IR_MEMBER (member, module) {
        /* A copy for inlining gives no code, but it lasts until the last step. */
        if (member->linkage == LINKAGE_AVAILABLE_EXTERNALLY && job->kind != JOB_THIN_PRELINK)
            continue;
        uint32_t first_use = object->uses.len;
        add_uses(object, module, member, job->kind == JOB_THIN_PRELINK);
        array_push(&object->bodies, (struct object_body){.ir = member->body,
                                                         .entry_count = member->entry_count,
                                                         .size = member->size,
                                                         .function = member->function,
                                                         .module = module->index,
                                                         .uses = {first_use, object->uses.len - first_use},
                                                         .next = NONE,
                                                         .step = (uint8_t)module->step,
                                                         .linkage = member->linkage,
                                                         .profiled = member->profiled});
    }
    if (object->detail == DETAIL_ALL || object->log.decisions.len)
        take_members(object, module);
}
