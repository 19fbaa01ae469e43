/* Finds a visit's valid trace, and repeats its changes. */
#include "callgraph/containers/hash.h"
#include "callgraph/containers/prefetch.h"
#include "inliner/cgscc/trace_parts.h"

/* A search for a valid trace gives up after this many with the same cache key. */
enum { MOST_TRIED = 16 };

/* --- Keys --- */

void trace_rekey(const struct cgscc *cgscc, uint32_t index)
{
    const struct member *member = member_at(cgscc, index);
    struct member_state *state = member_state(cgscc, index);
    if (!cgscc->options.caches)
        return;
    state->code_key =
        HASH_OF((uintptr_t)member->body.tree, (uint64_t)member->flags << 32 | state->component,
                (uint64_t)member->linkage << 2 | (uint64_t)member->profiled << 1 | state->simplified);
    state->counts_key = HASH_OF(state->code_key, (uintptr_t)member->body.annotations, state->counted_entries);
}

void traces_start(struct cgscc *cgscc)
{
    struct tracer *tracer = cgscc->tracer;
    const struct ir_module *module = cgscc->module;
    if (!cgscc->options.caches)
        return;
    struct trace **latest =
        store_table(module->store, TABLE_VISITS, module->graph->program->function_count, sizeof *latest);
    if (!tracer->access_of)
        tracer->access_of = g_new0(uint32_t, module->graph->program->function_count + 1);
    tracer->module_key =
        HASH_OF(cgscc->options.profile, cgscc->options.defers, module->step, module->vetoes->len > 0,
                module->dependencies->asks_locally_hot, bits_of_real(module->rules.values[P_MAX_FRAME]));
    for (uint32_t i = 0; i < module->members.len; i++) {
        member_state(cgscc, i)->likely = &latest[member_at(cgscc, i)->function];
        trace_rekey(cgscc, i);
    }
}

uint64_t trace_key_of_reading(const struct cgscc *cgscc, uint32_t place, enum reading reading)
{
    if (place == NONE || reading == READ_PRESENCE)
        return place != NONE;
    return reading == READ_CODE ? member_state(cgscc, place)->code_key
                                : member_state(cgscc, place)->counts_key;
}

static uint64_t key_of_member(const struct cgscc *cgscc, uint32_t member)
{
    const struct member_state *state = member_state(cgscc, member);
    return HASH_OF(state->counts_key, member_at(cgscc, member)->entry_count, (uintptr_t)state->progress);
}

static uint64_t key_of_visit(const struct cgscc *cgscc, struct visit visit)
{
    uint64_t kind = (uint64_t)visit.all_calls << 2 | (uint64_t)visit.simplifies << 1 | visit.in_cycle;
    return HASH_OF(key_of_member(cgscc, visit.member), cgscc->tracer->module_key + kind,
                   bits_of_real(member_at(cgscc, visit.member)->frame_floor));
}

/* It is a sum, as the order of the callers makes no difference to a visit. It is never 0. */
uint64_t trace_key_of_callers(const struct cgscc *cgscc, uint32_t member)
{
    uint64_t sum = 0;
    FOR_EACH_FIRST_CALL (first, cgscc, member)
        if (!member_state(cgscc, first->caller)->deleted)
            sum += HASH_OF(key_of_member(cgscc, first->caller), first->open);
    return sum | 1;
}

/* The callees that a visit starts with tell most of a function's traces apart, so they are in the cache key.
 */
static struct cache_key cache_key_of(const struct cgscc *cgscc, struct visit visit, uint64_t key)
{
    const struct member *member = member_at(cgscc, visit.member);
    for (uint32_t i = 0; visit.all_calls && i < member->listing->edge_count; i++) {
        const struct edge *edge = &member->listing->edges[i];
        if (edge->call != NONE && edge->target != NONE)
            key = HASH_OF(key, trace_key_of_reading(cgscc, cgscc->module->places[edge->target], READ_CODE));
    }
    return (struct cache_key){.detail = key, member->function, .kind = CACHED_VISITS};
}

uint64_t trace_key_of_vetoes(const struct ir_module *module, const uint64_t *sought, uint32_t count)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct directive *directive = ir_module_veto(module, sought[i]);
        key = directive ? HASH_OF(key, directive->key, directive->kind) : key;
    }
    return key;
}

/* --- Replaying --- */

static bool access_holds(const struct cgscc *cgscc, const struct access *access)
{
    uint32_t place = cgscc->module->places[access->function];
    if (trace_key_of_reading(cgscc, place, access->reading) != access->key)
        return false;
    if (place == NONE)
        return true;
    const struct member *member = member_at(cgscc, place);
    return (int32_t)member->uses >= access->least_uses && (int32_t)member->uses <= access->most_uses &&
           (access->drained ? member->entry_count == access->taken : member->entry_count >= access->taken);
}

/* `validity` is narrowed by the comparisons that this makes. */
static bool trace_holds(const struct cgscc *cgscc, uint32_t member, const struct trace *trace,
                        struct validity *validity)
{
    const struct ir_module *module = cgscc->module;
    const struct rules *rules = &module->rules;
    bool holds = range_holds(trace->hot_count, range_count(rules->hot_count)) &&
                 range_holds(trace->cold_count, range_count(rules->cold_count));
    for (uint32_t i = 0; holds && i < trace->accesses.len; i++)
        holds = access_holds(cgscc, &trace->accesses.at[i]);
    for (uint32_t i = 0; holds && i < trace->thresholds.len; i++)
        holds = dependencies_allow_threshold(module->dependencies, rules, &trace->thresholds.at[i]);
    for (uint32_t i = 0; holds && i < trace->heats.len; i++) {
        const struct heat *heat = &trace->heats.at[i];
        uint64_t entries = ir_member(module, heat->function)->entry_count - heat->taken;
        holds = count_is_hot(validity, rules, entries) == heat->hot &&
                count_is_cold(validity, rules, entries) == heat->cold;
    }
    return holds && (!trace->callers_key || trace->callers_key == trace_key_of_callers(cgscc, member)) &&
           trace->vetoes_key == trace_key_of_vetoes(module, trace->sought.at, trace->sought.len);
}

void trace_add_dependencies(const struct ir_module *module, const struct trace *trace)
{
    struct dependencies *dependencies = module->dependencies;
    dependencies->validity.hot_count = range_of_both(dependencies->validity.hot_count, trace->hot_count);
    dependencies->validity.cold_count = range_of_both(dependencies->validity.cold_count, trace->cold_count);
    for (uint32_t i = 0; i < trace->thresholds.len; i++)
        dependencies_add_threshold(dependencies, &module->rules, &trace->thresholds.at[i]);
    if (trace->sought.len)
        array_append(&dependencies->sought, trace->sought.at, trace->sought.len);
}

/* Gives false, and changes nothing, unless the trace is valid. */
static bool replay(struct cgscc *cgscc, uint32_t member, const struct trace *trace)
{
    struct ir_module *module = cgscc->module;
    struct validity validity = module->dependencies->validity;
    if (!trace_holds(cgscc, member, trace, &validity))
        return false;
    module->dependencies->validity = validity;
    trace_add_dependencies(module, trace);
    for (uint32_t i = 0; i < trace->accesses.len; i++) {
        const struct access *access = &trace->accesses.at[i];
        uint32_t place = module->places[access->function];
        if (place == NONE)
            continue;
        member_at(cgscc, place)->uses += (uint32_t)access->added_uses;
        member_at(cgscc, place)->entry_count -= access->taken;
        member_state(cgscc, place)->deleted |= access->deleted;
    }
    struct member_state *state = member_state(cgscc, member);
    member_at(cgscc, member)->sized = trace->body;
    state->progress = trace->progress;
    state->counted_entries = trace->counted_entries;
    state->simplified = trace->simplified;
    state->waits = trace->waits;
    size_budget_add(&module->budget, trace->sites, trace->instances);
    cgscc->totals.inlined += trace->inlined;
    return true;
}

/* --- Finding a trace --- */

void trace_prefetch(const struct cgscc *cgscc, uint32_t member)
{
    enum { USUAL_BYTES = 512 };
    if (cgscc->options.caches)
        prefetch_bytes(*member_state(cgscc, member)->likely, 0, USUAL_BYTES);
}

/* A trace of a visit that overflowed is never replayed, as the pipeline then empties the store. */
static struct trace *replay_or_record(struct cgscc *cgscc, struct visit visit)
{
    struct trace *likely = *member_state(cgscc, visit.member)->likely;
    uint64_t key = key_of_visit(cgscc, visit);
    if (likely && likely->key == key && replay(cgscc, visit.member, likely))
        return likely;
    const struct cache_key cache_key = cache_key_of(cgscc, visit, key);
    struct trace **latest = store_find(cgscc->module->store, &cache_key), *trace = latest ? *latest : NULL;
    for (int tried = 0; trace && tried < MOST_TRIED; tried++, trace = trace->older)
        if (trace != likely && replay(cgscc, visit.member, trace))
            return trace;
    struct trace *new = trace_record(cgscc, visit);
    new->key = key;
    new->older = latest ? *latest : NULL;
    new->next = likely ? likely->next : NULL;
    latest = latest ? latest : store_add(cgscc->module->store, &cache_key, sizeof *latest);
    return *latest = new;
}

bool trace_visit(struct cgscc *cgscc, struct visit visit)
{
    if (!cgscc->options.caches)
        return cgscc_make_visit(cgscc, visit);
    struct trace *trace = replay_or_record(cgscc, visit);
    struct member_state *state = member_state(cgscc, visit.member);
    *state->likely = trace;
    state->likely = &trace->next;
    trace_rekey(cgscc, visit.member);
    return trace->inlined_in_cycle;
}
