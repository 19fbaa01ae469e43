#include "inliner/cgscc/trace.h"

#include "callgraph/support/hash.h"
#include "callgraph/support/prefetch.h"
#include "inliner/plan/directives.h"

/* A search for a valid trace gives up after this many with the same cache key. */
enum { MOST_TRIED = 16 };

/* What a visit read of one function, and did to it. */
struct access {
    uint64_t key;   /* what key_of_reading() gave */
    uint64_t taken; /* from its entry count, which must have been at least that */
    uint32_t function;
    int32_t least_uses, most_uses; /* that it may have begun with */
    int32_t added_uses;
    uint8_t reading; /* an enum reading */
    bool drained;    /* A call's count was more than was left of its entry count. */
    bool deleted;
};
DEFINE_ARRAY(AccessArray, struct access);

/* Whether a function was hot or cold, once so much had been taken from its entry count. */
struct heat {
    uint64_t taken;
    uint32_t function;
    bool hot, cold;
};
DEFINE_ARRAY(HeatArray, struct heat);

/* The elements of its arrays follow it in the store. */
struct trace {
    uint64_t key;         /* from key_of_visit() */
    uint64_t callers_key; /* 0 if it did not read them */
    uint64_t vetoes_key;
    struct valid_range hot_count, cold_count;
    struct trace *older; /* with the same cache key */
    struct trace *next;  /* that the function's following visit had last time, or NULL */
    AccessArray accesses;
    UsedThresholdArray thresholds;
    HeatArray heats;
    Uint64Array sought; /* among the vetoes */

    struct sized_body body;
    const struct progress *progress;
    uint64_t counted_entries;
    uint64_t sites, instances; /* that it took from the module's budget */
    uint32_t inlined;
    bool simplified, waits;
    bool inlined_in_cycle;
};

struct tracer {
    uint64_t module_key; /* of the options that every visit reads */

    /* The rest is for the visit that is being recorded. */
    bool recording;
    bool read_callers;
    AccessArray accesses;
    Uint32Array first_uses; /* beside `accesses` */
    uint32_t *access_of;    /* for each function: its index in `accesses`, plus one */
    HeatArray heats;
    struct dependencies dependencies; /* The module has these in place of its own, */
    struct dependencies *of_module;   /* which are here. */
};

struct tracer *tracer_new(void)
{
    return g_new0(struct tracer, 1);
}

void tracer_free(struct tracer *tracer)
{
    array_clear(&tracer->accesses);
    array_clear(&tracer->first_uses);
    array_clear(&tracer->heats);
    dependencies_clear(&tracer->dependencies);
    g_free(tracer->access_of);
    g_free(tracer);
}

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

static uint64_t key_of_reading(const struct cgscc *cgscc, uint32_t place, enum reading reading)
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
static uint64_t key_of_callers(const struct cgscc *cgscc, uint32_t member)
{
    uint64_t sum = 0;
    FOR_EACH_FIRST_CALL(first, cgscc, member)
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
            key = HASH_OF(key, key_of_reading(cgscc, cgscc->module->places[edge->target], READ_CODE));
    }
    return (struct cache_key){.detail = key, member->function, .kind = CACHED_VISITS};
}

static const struct directive *find_veto(const struct ir_module *module, uint64_t key)
{
    return key_filter_may_have(module->veto_filter, key) ? directives_find(module->vetoes, key) : NULL;
}

static uint64_t key_of_vetoes(const struct ir_module *module, const uint64_t *sought, uint32_t count)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct directive *directive = find_veto(module, sought[i]);
        key = directive ? HASH_OF(key, directive->key, directive->kind) : key;
    }
    return key;
}

/* --- Reading --- */

static struct access *access_to(const struct cgscc *cgscc, uint32_t function, enum reading reading)
{
    struct tracer *tracer = cgscc->tracer;
    uint32_t place = cgscc->module->places[function], *index = &tracer->access_of[function];
    if (!*index) {
        array_push(&tracer->first_uses, place == NONE ? 0 : member_at(cgscc, place)->uses);
        *index = array_push(&tracer->accesses,
                            (struct access){place != NONE, .function = function, .most_uses = INT32_MAX})
                     ->len;
    }
    struct access *access = &tracer->accesses.at[*index - 1];
    if (reading > access->reading) {
        access->reading = (uint8_t)reading;
        access->key = key_of_reading(cgscc, place, reading);
    }
    return access;
}

static int32_t added_uses(const struct cgscc *cgscc, const struct access *access)
{
    const struct tracer *tracer = cgscc->tracer;
    const struct member *member = ir_member(cgscc->module, access->function);
    return member ? (int32_t)(member->uses - tracer->first_uses.at[access - tracer->accesses.at]) : 0;
}

struct member *trace_read(const struct cgscc *cgscc, uint32_t function, enum reading reading)
{
    struct member *member = ir_member(cgscc->module, function);
    member = member && member->body.tree ? member : NULL;
    /* No module has a body for a function without variants. */
    if (cgscc->tracer->recording &&
        (member || (function != NONE && graph_facts(cgscc->module->graph, function)->variants)))
        access_to(cgscc, function, reading);
    return member;
}

bool trace_has_uses(const struct cgscc *cgscc, uint32_t index, uint32_t uses)
{
    const struct member *member = member_at(cgscc, index);
    if (cgscc->tracer->recording) {
        struct access *access = access_to(cgscc, member->function, READ_PRESENCE);
        int32_t at_first = (int32_t)uses - added_uses(cgscc, access);
        if (member->uses >= uses)
            access->least_uses = MAX(access->least_uses, at_first + (member->uses > uses));
        if (member->uses <= uses)
            access->most_uses = MIN(access->most_uses, at_first - (member->uses < uses));
    }
    return member->uses == uses;
}

/* The trace checks the outcomes themselves, so only the module's valid ranges are narrowed. */
void trace_read_heat(const struct cgscc *cgscc, uint32_t index, union call_traits *traits)
{
    struct tracer *tracer = cgscc->tracer;
    const struct ir_module *module = cgscc->module;
    const struct member *member = member_at(cgscc, index);
    struct validity *validity = &(tracer->recording ? tracer->of_module : module->dependencies)->validity;
    traits->callee_hot = count_is_hot(validity, &module->rules, member->entry_count);
    traits->callee_cold = count_is_cold(validity, &module->rules, member->entry_count);
    if (!tracer->recording)
        return;
    const struct heat heat = {access_to(cgscc, member->function, READ_PRESENCE)->taken, member->function,
                              traits->callee_hot, traits->callee_cold},
                      *last = tracer->heats.len ? &tracer->heats.at[tracer->heats.len - 1] : NULL;
    if (!last || last->function != heat.function || last->taken != heat.taken)
        array_push(&tracer->heats, heat);
}

uint64_t trace_take_entries(const struct cgscc *cgscc, uint32_t index, uint64_t count)
{
    struct member *member = member_at(cgscc, index);
    uint64_t taken = MIN(count, member->entry_count);
    member->entry_count -= taken;
    if (cgscc->tracer->recording) {
        struct access *access = access_to(cgscc, member->function, READ_PRESENCE);
        access->taken += taken;
        access->drained |= taken < count;
    }
    return taken;
}

void trace_read_callers(const struct cgscc *cgscc)
{
    cgscc->tracer->read_callers = true;
}

const struct directive *trace_find_veto(const struct cgscc *cgscc, uint64_t key)
{
    array_push(&cgscc->module->dependencies->sought, key);
    return find_veto(cgscc->module, key);
}

/* --- Replaying --- */

static bool access_holds(const struct cgscc *cgscc, const struct access *access)
{
    uint32_t place = cgscc->module->places[access->function];
    if (key_of_reading(cgscc, place, access->reading) != access->key)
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
    return holds && (!trace->callers_key || trace->callers_key == key_of_callers(cgscc, member)) &&
           trace->vetoes_key == key_of_vetoes(module, trace->sought.at, trace->sought.len);
}

/* The module's object comes to depend on all that the visit did. */
static void add_dependencies(const struct ir_module *module, const struct trace *trace)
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
    add_dependencies(module, trace);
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
    module->budget.sites += trace->sites;
    module->budget.instances += trace->instances;
    cgscc->totals.inlined += trace->inlined;
    return true;
}

/* --- Recording --- */

static void start_recording(const struct cgscc *cgscc)
{
    struct tracer *tracer = cgscc->tracer;
    struct dependencies *own = &tracer->dependencies;
    tracer->recording = true;
    tracer->read_callers = false;
    tracer->accesses.len = tracer->first_uses.len = tracer->heats.len = 0;
    own->thresholds.len = own->trait_keys.len = own->sought.len = 0;
    own->validity = ALWAYS_VALID;
    own->asks_locally_hot = cgscc->module->dependencies->asks_locally_hot;
    tracer->of_module = cgscc->module->dependencies;
    cgscc->module->dependencies = own;
}

static void stop_recording(const struct cgscc *cgscc)
{
    struct tracer *tracer = cgscc->tracer;
    tracer->recording = false;
    cgscc->module->dependencies = tracer->of_module;
    for (uint32_t i = 0; i < tracer->accesses.len; i++) {
        struct access *access = &tracer->accesses.at[i];
        uint32_t place = cgscc->module->places[access->function];
        access->added_uses = added_uses(cgscc, access);
        access->deleted =
            place != NONE && access->reading >= READ_CODE && member_state(cgscc, place)->deleted;
        tracer->access_of[access->function] = 0;
    }
}

static struct trace *store_trace(const struct cgscc *cgscc, struct trace trace)
{
    const struct tracer *tracer = cgscc->tracer;
    const struct dependencies *own = &tracer->dependencies;
    trace.vetoes_key = key_of_vetoes(cgscc->module, own->sought.at, own->sought.len);
    trace.hot_count = own->validity.hot_count;
    trace.cold_count = own->validity.cold_count;
    trace.accesses = tracer->accesses;
    trace.thresholds = own->thresholds;
    trace.heats = tracer->heats;
    trace.sought = own->sought;
    struct tree_store *store = cgscc->module->store;
    struct trace *stored = store_copy(store, &trace, sizeof trace);
    STORE_ELEMENTS(store, &stored->accesses);
    STORE_ELEMENTS(store, &stored->thresholds);
    STORE_ELEMENTS(store, &stored->heats);
    STORE_ELEMENTS(store, &stored->sought);
    return stored;
}

static struct trace *record(struct cgscc *cgscc, struct visit visit,
                            bool (*make)(struct cgscc *, struct visit))
{
    const struct ir_module *module = cgscc->module;
    const struct member_state *state = member_state(cgscc, visit.member);
    const struct size_budget budget = module->budget;
    uint64_t inlined = cgscc->totals.inlined, callers_key = key_of_callers(cgscc, visit.member);
    start_recording(cgscc);
    bool inlined_in_cycle = make(cgscc, visit);
    stop_recording(cgscc);
    struct trace *trace = store_trace(cgscc, (struct trace){
                                                 .callers_key = cgscc->tracer->read_callers ? callers_key : 0,
                                                 .body = member_at(cgscc, visit.member)->sized,
                                                 .progress = state->progress,
                                                 .counted_entries = state->counted_entries,
                                                 .sites = module->budget.sites - budget.sites,
                                                 .instances = module->budget.instances - budget.instances,
                                                 .inlined = (uint32_t)(cgscc->totals.inlined - inlined),
                                                 .simplified = state->simplified,
                                                 .waits = state->waits,
                                                 .inlined_in_cycle = inlined_in_cycle,
                                             });
    add_dependencies(module, trace);
    return trace;
}

/* --- Both --- */

void trace_prefetch(const struct cgscc *cgscc, uint32_t member)
{
    enum { USUAL_BYTES = 512 };
    if (cgscc->options.caches)
        prefetch_bytes(*member_state(cgscc, member)->likely, 0, USUAL_BYTES);
}

/* A trace of a visit that overflowed is never replayed, as the pipeline then empties the store. */
static struct trace *replay_or_record(struct cgscc *cgscc, struct visit visit,
                                      bool (*make)(struct cgscc *, struct visit))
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
    struct trace *new = record(cgscc, visit, make);
    new->key = key;
    new->older = latest ? *latest : NULL;
    new->next = likely ? likely->next : NULL;
    latest = latest ? latest : store_add(cgscc->module->store, &cache_key, sizeof *latest);
    return *latest = new;
}

bool trace_visit(struct cgscc *cgscc, struct visit visit, bool (*make)(struct cgscc *, struct visit))
{
    if (!cgscc->options.caches)
        return make(cgscc, visit);
    struct trace *trace = replay_or_record(cgscc, visit, make);
    struct member_state *state = member_state(cgscc, visit.member);
    *state->likely = trace;
    state->likely = &trace->next;
    trace_rekey(cgscc, visit.member);
    return trace->inlined_in_cycle;
}
