#include "inliner/cleanup_parts.h"

/* For facts without machine code. */
#define BYTES_PER_INSTRUCTION 3.5F

/* Contexts go to one copy of a function, but LLVM gives the profile to the copy in every module. */
static uint32_t profiled_copy(const struct graph *graph, uint32_t id)
{
    const struct function *functions = graph->program->functions;
    uint32_t name = graph->functions[id].own_name, home = name == NONE ? NONE : graph->home[name];
    bool alike = home != NONE && functions[id].linkage != LINKAGE_LOCAL &&
                 functions[home].call_count == functions[id].call_count;
    return alike ? home : id;
}

struct traits *traits_new(const struct graph *graph)
{
    struct traits *traits = g_new0(struct traits, graph->program->function_count + 1);
    for (uint32_t f = 0; f < graph->program->function_count; f++) {
        const struct function *function = &graph->program->functions[f];
        float bytes =
            function->bytes ? (float)function->bytes : (float)function->size * BYTES_PER_INSTRUCTION;
        float small = function->bytes && function->small_bytes ? (float)function->small_bytes : bytes;
        traits[f] = (struct traits){function->variants,
                                    small,
                                    bytes - small,
                                    graph->functions[f].ran,
                                    traits[f].first_variant,
                                    profiled_copy(graph, f),
                                    (uint16_t)function->flags,
                                    (uint8_t)function->linkage,
                                    function->ref_count > 0};
        traits[f + 1].first_variant = traits[f].first_variant + function->variant_count;
    }
    return traits;
}
