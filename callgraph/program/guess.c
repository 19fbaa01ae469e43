/* Program facts estimated from a profile alone: a function is as large as the places that were sampled. */
#include "callgraph/program/guess.h"

/*
 * IR instructions for each probe and each source line that a profile lists. Over the sampled functions of
 * duktape, json, stb and toml the means are 1.3, 3.2, 5.8 and 3.1 a probe, and 3.5, 4.0, 4.2 and 4.4 a line.
 * These are the medians of those, rounded. The median call has 2 arguments in all but json.
 */
enum { INSTRUCTIONS_PER_PROBE = 3, INSTRUCTIONS_PER_LINE = 4, GUESSED_ARGUMENTS = 2 };

/* A place in a function, with a callee seen there or NONE. */
struct sampled_place {
    uint64_t location;
    uint32_t callee;
};
DEFINE_ARRAY(SampledPlaceArray, struct sampled_place);

static int place_order(const void *left, const void *right)
{
    const struct sampled_place *a = left, *b = right;
    return a->location != b->location ? COMPARE(a->location, b->location) : COMPARE(a->callee, b->callee);
}

static void add_place(SampledPlaceArray *seen, uint64_t location, uint32_t callee)
{
    array_push(seen, (struct sampled_place){location, callee});
}

static void add_context_places(SampledPlaceArray *seen, const struct profile *profile,
                               const struct context *context)
{
    for (uint32_t r = context->records.first; r < span_end(context->records); r++) {
        const struct record *record = &profile->records[r];
        add_place(seen, record->location, NONE);
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++)
            add_place(seen, record->location, profile->targets[t].name);
    }
    for (uint32_t c = context->children.first; c < span_end(context->children); c++)
        add_place(seen, profile->contexts[c].location, profile->contexts[c].name);
}

static void add_call(struct function *function, const struct profile *profile, const bool *defined,
                     struct sampled_place first, bool indirect)
{
    uint32_t offset = location_offset(first.location), index = function->call_count++;
    function->calls[index] = (struct call){
        .place = {.offset = (int32_t)offset,
                  .discriminator = location_discriminator(first.location),
                  .probe = profile->probe_based ? offset : 0},
        .kind = indirect ? CALL_INDIRECT : CALL_DIRECT,
        .scope = NONE,
        .distribution_factor = 100,
        .frequency = 1,
        .loop_depth = NONE,
        .arguments = GUESSED_ARGUMENTS,
        .placed = true,
    };
    uint32_t callee = indirect ? NONE : first.callee;
    function->body[index] = (struct step){.call = index,
                                          .callee = callee,
                                          .variant = callee != NONE && defined[callee] ? 0 : NONE,
                                          .block = function->block_count};
}

/* Each place becomes a block. One where several callees were seen is taken for an indirect call. */
static void shape_function(struct function *function, const struct profile *profile, const bool *defined,
                           SampledPlaceArray *seen)
{
    array_sort(seen, place_order);
    const struct sampled_place *all = seen->at;
    uint32_t places = 0, each = profile->probe_based ? INSTRUCTIONS_PER_PROBE : INSTRUCTIONS_PER_LINE;
    for (guint i = 0; i < seen->len; i++)
        places += !i || all[i].location != all[i - 1].location;
    function->calls = g_new(struct call, places);
    function->body = g_new(struct step, places);
    function->blocks = g_new(struct block, places);
    function->locations = g_new(uint64_t, places);

    for (guint i = 0, next = 0; i < seen->len; i = next) {
        bool indirect = false;
        for (next = i; next < seen->len && all[next].location == all[i].location; next++)
            indirect |= all[next].callee != NONE && all[next].callee != all[i].callee;
        if (all[i].callee != NONE)
            add_call(function, profile, defined, all[i], indirect);
        function->blocks[function->block_count++] =
            (struct block){.size = each, .locations = {function->location_count, 1}};
        function->locations[function->location_count++] = all[i].location;
    }
    function->size = MAX(places, 1) * each;
}

struct program *program_guess_some(const struct profile *profile, const bool *defined)
{
    struct program *program = program_new(FACTS_GUESSED);
    program_add_module(program, "profile")->probes = profile->probe_based;
    g_autoptr(SampledPlaceArray) seen = array_new(SampledPlaceArray);
    for (uint32_t name = 0; name < profile->name_count; name++) {
        program_add_function(program, profile->names[name].text);
        struct function *function = &program->functions[name];
        struct span list = profile->names[name].contexts;
        if (!defined[name])
            continue;
        array_resize(seen, 0);
        for (uint32_t i = list.first; i < span_end(list); i++)
            add_context_places(seen, profile, &profile->contexts[profile->contexts_by_name[i]]);
        function->linkage = LINKAGE_EXTERNAL;
        function->elision = ELIDE_NONE;
        function->parameters = GUESSED_ARGUMENTS;
        shape_function(function, profile, defined, seen);
        function_estimate_variant(function);
    }
    return program;
}

struct program *program_guess(const struct profile *profile)
{
    g_autofree bool *defined = g_new(bool, profile->name_count + 1);
    for (uint32_t name = 0; name < profile->name_count; name++)
        defined[name] = profile->names[name].contexts.count;
    return program_guess_some(profile, defined);
}
