/* Notes what a visit reads and changes, and makes a trace of that. */
#include "inliner/cgscc/trace_parts.h"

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
        access->key = trace_key_of_reading(cgscc, place, reading);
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
    return ir_module_veto(cgscc->module, key);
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
    trace.vetoes_key = trace_key_of_vetoes(cgscc->module, own->sought.at, own->sought.len);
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

struct trace *trace_record(struct cgscc *cgscc, struct visit visit)
{
    const struct ir_module *module = cgscc->module;
    const struct member_state *state = member_state(cgscc, visit.member);
    const struct size_budget budget = module->budget;
    uint64_t inlined = cgscc->totals.inlined, callers_key = trace_key_of_callers(cgscc, visit.member);
    start_recording(cgscc);
    bool inlined_in_cycle = cgscc_make_visit(cgscc, visit);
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
    trace_add_dependencies(module, trace);
    return trace;
}
