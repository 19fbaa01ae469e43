/*
 * What can be told of how a call runs without a profile: its frequency, its loops and its constants.
 *
 * The C API has no block frequencies, but a pass prints them to standard error, in the order of the blocks:
 *   block-frequency-info: NAME
 *    - BLOCK: float = 31.5, int = 8064
 */
#include "importer/unit.h"

#include "callgraph/program/facts.h"
#include "callgraph/support/components.h"
#include "importer/source/ir.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void read_frequencies(const struct unit *unit, FILE *file, on_frequencies *take, void *data)
{
    static const char heading[] = "block-frequency-info: ", label[] = ": float = ";
    uint32_t function = NONE;
    g_autoptr(FloatArray) frequencies = array_new(FloatArray);
    g_autofree char *line = NULL;
    size_t size = 0;
    for (bool more = true; more;) {
        more = getline(&line, &size, file) > 0;
        const char *figure = more ? g_strrstr(line, label) : NULL;
        if (!more || g_str_has_prefix(line, heading)) {
            if (function != NONE)
                take(data, function, frequencies);
            function = more ? unit_find_whole(unit, g_strchomp(line) + strlen(heading)) : NONE;
            array_resize(frequencies, 0);
        } else if (figure) {
            array_push(frequencies, (float)g_ascii_strtod(figure + strlen(label), NULL));
        }
    }
}

bool unit_block_frequencies(struct unit *unit, on_frequencies *take, void *data)
{
    FILE *file = fdopen(memfd_create("frequencies", 0), "r");
    if (!file)
        return error_set(unit->err, "cannot make a file in memory: %s", g_strerror(errno));
    int saved = dup(STDERR_FILENO);
    if (saved < 0) {
        fclose(file);
        return error_set(unit->err, "cannot keep standard error: %s", g_strerror(errno));
    }
    dup2(fileno(file), STDERR_FILENO);
    bool ok = unit_run_passes(unit, unit->ir, "function(print<block-freq>)");
    dup2(saved, STDERR_FILENO);
    close(saved);
    if (ok && !fseek(file, 0, SEEK_SET))
        read_frequencies(unit, file, take, data);
    fclose(file);
    return ok;
}

/* Each level of nesting takes a pass over the function. */
enum { DEEPEST_LOOP = 32 };

/* A function's blocks. One more node, with no edges, takes the place of each edge that has been cut. */
struct flow_graph {
    uint32_t block_count;
    Uint32Array *first_edge, *targets;
    uint32_t *depths;
    bool found;
};

static uint32_t follow_edge(void *data, uint32_t block, uint32_t edge)
{
    const struct flow_graph *graph = data;
    const uint32_t *first = graph->first_edge->at;
    return block < graph->block_count && edge < first[block + 1] - first[block]
               ? graph->targets->at[first[block] + edge]
               : NONE;
}

/*
 * A strongly connected component with an edge back to its header is a loop. This cuts those back edges, so
 * that the next pass finds the loops nested in it.
 */
static void peel_loop(void *data, Uint32Array *members)
{
    struct flow_graph *graph = data;
    const uint32_t *blocks = members->at, *first = graph->first_edge->at;
    uint32_t header = blocks[members->len - 1], *targets = graph->targets->at;
    bool is_loop = false;
    for (guint i = 0; i < members->len && header < graph->block_count; i++) {
        for (uint32_t edge = first[blocks[i]]; edge < first[blocks[i] + 1]; edge++) {
            is_loop |= targets[edge] == header;
            targets[edge] = targets[edge] == header ? graph->block_count : targets[edge];
        }
    }
    for (guint i = 0; i < members->len && is_loop; i++)
        graph->depths[blocks[i]]++;
    graph->found |= is_loop;
}

/* The loop depth of each basic block. To be freed. */
static uint32_t *loop_depths(LLVMValueRef body)
{
    g_autoptr(JumpArray) jumps = ir_jumps(body, false);
    g_autoptr(Uint32Array) first_edge = array_new(Uint32Array);
    g_autoptr(Uint32Array) targets = array_new(Uint32Array);
    for (uint32_t block = 0, count = LLVMCountBasicBlocks(body); block <= count; block++) {
        array_push(first_edge, targets->len);
        while (targets->len < jumps->len && jumps->at[targets->len].from == block)
            array_push(targets, jumps->at[targets->len].to);
    }
    struct flow_graph graph = {first_edge->len - 1, first_edge, targets, g_new0(uint32_t, first_edge->len),
                               true};
    for (int depth = 0; depth < DEEPEST_LOOP && graph.found; depth++) {
        graph.found = false;
        components_visit(&(struct digraph){graph.block_count + 1, follow_edge, peel_loop, &graph});
    }
    return graph.depths;
}

static void find_loops_and_constants(struct function *function, LLVMValueRef body)
{
    g_autofree uint32_t *depths = loop_depths(body);
    uint32_t index = 0, number = 0;
    FOR_EACH_BLOCK (block, body) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (!ir_is_call(instruction) || index == function->call_count)
                continue;
            struct call *call = &function->calls[index++];
            call->loop_depth = depths[number];
            for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(instruction), UINT16_MAX); i++)
                if (LLVMIsAConstant(LLVMGetOperand(instruction, i)))
                    call->constants++;
        }
        number++;
    }
}

static void set_call_frequencies(void *data, uint32_t id, const FloatArray *frequencies)
{
    struct function *function = &((struct program *)data)->functions[id];
    for (uint32_t call = 0; call < function->call_count && function->body[call].block < frequencies->len;
         call++)
        function->calls[call].frequency =
            (float)round_to_digits(frequencies->at[function->body[call].block], FACTS_DIGITS);
}

bool unit_find_frequencies(struct unit *unit)
{
    FOR_EACH_BODY (f, unit)
        find_loops_and_constants(&unit->program->functions[f], unit_body(unit, f));
    return unit_block_frequencies(unit, set_call_frequencies, unit->program);
}
