/* Makes the hot targets of indirect calls direct (IndirectCallPromotion, LLVM 19). */
#include "callgraph/containers/hash.h"
#include "inliner/cgscc/module_plan.h"
#include "inliner/cgscc/parts.h"

/* The share that a target needs, in percent, of what is left of the call's count and of all of it. */
#define PERCENT_OF_REST 30.0
#define PERCENT_OF_ALL 5.0

static unsigned worthwhile_targets(const struct value_profile *profile)
{
    unsigned count = 0;
    for (double rest = 1; count < VALUE_PROFILE_TARGETS && profile->names[count] != NONE;
         rest -= profile->shares[count++])
        if ((double)profile->shares[count] * 100 < MAX(rest * PERCENT_OF_REST, PERCENT_OF_ALL))
            break;
    return count;
}

static void promote_targets(struct plan *plan, uint32_t index)
{
    const struct value_profile profile = plan->value_profiles->at[plan->sites[index].targets];
    double all = plan->sites[index].count;
    for (unsigned i = 0; i < worthwhile_targets(&profile); i++) {
        double count = MIN(round(all * profile.shares[i]), plan->sites[index].count);
        uint32_t target = plan_symbol(plan, plan_root(plan, index), profile.names[i]);
        if (!plan_target_fits(plan, index, target))
            break;
        if (plan_promoted_to(plan, index, target))
            continue;
        uint32_t direct = plan_promote(plan, index, target);
        plan->sites[direct].count = (uint32_t)count;
        plan->sites[direct].counted = true;
        plan->sites[index].count -= (uint32_t)count;
    }
    plan->sites[index].targets = NONE;
}

/* A count can be both hot and cold, and from LLVM 22 on it is then passed over. */
static bool is_hot(struct ir_module *module, uint64_t count)
{
    struct validity *validity = &module->dependencies->validity;
    return count_is_hot(validity, &module->rules, count) &&
           (module->rules.build.release < 22 || !count_is_cold(validity, &module->rules, count));
}

/* Fills `hot` with the numbers of a function's open calls that are indirect and hot. */
static void find_hot_calls(struct ir_module *module, const struct member *member, Uint32Array *hot)
{
    hot->len = 0;
    for (uint32_t open = 0;
         member->profiled && member->body.annotations && open < member->body.tree->open_count; open++) {
        const struct annotation *annotation = &member->body.annotations[open];
        if (annotation->targets && member->listing->calls[open].call->callee == NONE &&
            is_hot(module, annotation->count))
            array_push(hot, open);
    }
}

/* The result depends on the body, on which calls are hot, and on which of their targets the module has. */
static struct cache_key key_of(const struct ir_module *module, const struct member *member,
                               const Uint32Array *hot)
{
    uint64_t hash = (uintptr_t)member->body.annotations;
    for (uint32_t i = 0; i < hot->len; i++) {
        const struct value_profile *profile = member->body.annotations[hot->at[i]].targets;
        uint64_t present = 0;
        for (unsigned t = 0; t < worthwhile_targets(profile); t++) {
            const struct member *target = ir_member(
                module, symbol_in_scope(module->graph, PLAN_BUILD, member->function, profile->names[t]));
            present = (present << 1) | (target && target->body.tree);
        }
        hash = HASH_OF(hash, hot->at[i], present);
    }
    return (struct cache_key){member->body.tree, hash, .flags = module->store->omits_reasons,
                              CACHED_PROMOTED};
}

static void promote_in(struct ir_module *module, uint32_t function, const Uint32Array *hot)
{
    g_autoptr(Uint32Array) sites = array_new(Uint32Array);
    struct plan *plan = module_plan_start(module);
    module_plan_open(module, function);
    plan_list_sites(plan, 0, sites);
    for (uint32_t i = 0; i < hot->len; i++)
        promote_targets(plan, sites->at[hot->at[i]]);
    module_plan_close(module, function);
}

void cgscc_promote(struct ir_module *module)
{
    g_autoptr(Uint32Array) hot = array_new(Uint32Array);
    FOR_EACH_IR_MEMBER (member, module) {
        find_hot_calls(module, member, hot);
        if (!hot->len)
            continue;
        const struct cache_key key = key_of(module, member, hot);
        const struct ir_body *known = store_find(module->store, &key);
        if (known) {
            ir_module_set_body(module, member, *known, NULL);
            continue;
        }
        promote_in(module, member->function, hot);
        *(struct ir_body *)store_add(module->store, &key, sizeof member->body) = member->body;
    }
}
