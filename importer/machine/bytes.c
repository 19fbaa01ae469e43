/*
 * Measures the machine code of each function with only its trivial calls inlined, from the symbols of a
 * compiled object. This is most of an import's time, so the bodies are cut into slices, and child processes
 * compile each slice for speed and for size. The slices depend on the program alone, so the result is the
 * same on any machine.
 */
#include "callgraph/support/helper.h"
#include "importer/machine/work.h"
#include "importer/source/ir.h"

#include <llvm-c/Object.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLICE_INSTRUCTIONS = 100000, MOST_SLICES = 64 };

/* What the children write, for each function. */
struct measured {
    uint32_t bytes[MEASURED_LEVELS], split_bytes, frame_bytes;
    struct block *blocks; /* Only their `work` is filled in. */
    bool has_work[MEASURED_LEVELS];
};

/* What one child does. */
struct slice_job {
    struct unit *unit;
    struct span slice;
    enum optimize_for level;
    struct measured *all;
    GHashTable *block_lengths;
};

/* LLVM's warning reads "stack frame size (40) exceeds limit (0) in function 'NAME'". */
static void on_codegen_remark(void *data, const char *text)
{
    static const char opening[] = "stack frame size (";
    const struct slice_job *job = data;
    const char *size = strstr(text, opening), *name = size ? strstr(size, BODY_PREFIX) : NULL;
    uint32_t id = name ? unit_find_whole(job->unit, name) : NONE;
    if (id != NONE && job->level == OPTIMIZE_FOR_SPEED)
        job->all[id].frame_bytes = (uint32_t)MIN(strtoull(size + strlen(opening), NULL, 10), UINT32_MAX);
    work_read_remark(job->block_lengths, text);
}

static void read_symbols(const struct slice_job *job, LLVMMemoryBufferRef object)
{
    LLVMBinaryRef binary = LLVMCreateBinary(object, job->unit->context, &(char *){NULL});
    /* Only ELF symbols have sizes. */
    if (!binary || LLVMBinaryGetType(binary) < LLVMBinaryTypeELF32L ||
        LLVMBinaryGetType(binary) > LLVMBinaryTypeELF64B)
        return;
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
        const char *name = LLVMGetSymbolName(symbol);
        uint32_t bytes = (uint32_t)LLVMGetSymbolSize(symbol);
        if (!bytes || !g_str_has_prefix(name, BODY_PREFIX))
            continue;
        struct measured *measured = &job->all[unit_find(job->unit, name)];
        if (unit_find_whole(job->unit, name) != NONE)
            measured->bytes[job->level] = bytes;
        else if (job->level == OPTIMIZE_FOR_SPEED && !g_str_has_suffix(name, ".resumers"))
            measured->split_bytes += bytes;
    }
}

static void weigh_blocks(void *data, uint32_t id, const FloatArray *frequencies)
{
    const struct slice_job *job = data;
    g_autofree char *name = g_strdup_printf(BODY_PREFIX "%u", id);
    LLVMValueRef compiled = LLVMGetNamedFunction(job->unit->ir, name);
    if (compiled)
        job->all[id].has_work[job->level] =
            work_of_blocks(&job->unit->program->functions[id], compiled, frequencies, job->block_lengths,
                           job->level, job->all[id].blocks);
}

/* Runs in a child, which has its own copy of the IR and frees nothing. */
static void compile_slice(struct slice_job *job, const bool *known)
{
    struct unit *unit = job->unit;
    FOR_EACH_FUNCTION (function, unit->ir) {
        uint32_t id = unit_find(unit, ir_name(function));
        if (LLVMIsDeclaration(function) || id == NONE)
            continue;
        if (id < job->slice.first || id >= span_end(job->slice) || known[unit->program->functions[id].module])
            LLVMSetLinkage(function, LLVMAvailableExternallyLinkage);
        else if (job->level == OPTIMIZE_FOR_SIZE &&
                 !ir_attribute(function, IR_FUNCTION_ATTRIBUTES, "optnone"))
            ir_set_attribute(function, IR_FUNCTION_ATTRIBUTES, "optsize", NULL);
        /* The C API has no other way to learn the size of a frame. */
        if (job->level == OPTIMIZE_FOR_SPEED)
            ir_set_attribute(function, IR_FUNCTION_ATTRIBUTES, "warn-stack-size", "0");
    }
    FOR_EACH_ALIAS (alias, unit->ir)
        ir_dissolve_alias(alias);
    const char *passes = unit->level == OPT_O3 ? "elim-avail-extern,globaldce,default<O3>"
                                               : "elim-avail-extern,globaldce,default<O2>";
    if (!unit_run_passes(unit, unit->ir, passes))
        return;
    job->block_lengths = work_name_blocks(unit->ir);
    unit->on_remark = on_codegen_remark;
    unit->remark_data = job;
    LLVMMemoryBufferRef object = NULL;
    /* Some inline assembly compiles only once it is inlined. Sizes are then estimated from the IR. */
    bool failed = LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->ir, LLVMObjectFile,
                                                      &(char *){NULL}, &object);
    unit->on_remark = NULL;
    unit->remark_data = NULL;
    if (failed)
        return;
    read_symbols(job, object);
    if (g_hash_table_size(job->block_lengths))
        unit_block_frequencies(unit, weigh_blocks, job);
}

static uint64_t code_in(const struct unit *unit, struct span functions)
{
    uint64_t sum = 0;
    for (uint32_t f = functions.first; f < span_end(functions); f++)
        sum += unit_body(unit, f) ? unit->program->functions[f].simplified_size : 0;
    return sum;
}

/* Cuts a module into runs of functions with about the same amount of code. */
static void cut_module(SpanArray *slices, const struct unit *unit, struct span functions, uint64_t total)
{
    uint64_t count = MIN(total / SLICE_INSTRUCTIONS, MOST_SLICES), sum = 0;
    for (uint32_t f = functions.first, first = f, made = 0; f < span_end(functions) && made < count; f++) {
        sum += code_in(unit, (struct span){f, 1});
        if (sum * count >= total * (made + 1)) {
            array_push(slices, (struct span){first, f + 1 - first});
            first = f + 1;
            made++;
        }
    }
}

/*
 * A function's code may depend on which other functions of its module are in its slice. So a module is cut
 * only if it is large, and the cuts do not depend on any other module.
 */
static SpanArray *cut_into_slices(const struct unit *unit, const bool *known)
{
    const struct program *program = unit->program;
    uint64_t enough =
        MAX(code_in(unit, (struct span){0, unit->bodies->len}) / MOST_SLICES, SLICE_INSTRUCTIONS);
    SpanArray *slices = array_new(SpanArray);
    uint64_t held = enough; /* by the last slice */
    for (uint32_t m = 0; m < program->module_count; m++) {
        struct span functions = program->modules[m].functions;
        uint64_t code = known[m] ? 0 : code_in(unit, functions);
        if (code / SLICE_INSTRUCTIONS > 1) {
            cut_module(slices, unit, functions, code);
            held = enough;
        } else if (code) {
            if (held >= enough) {
                array_push(slices, functions);
                held = 0;
            }
            struct span *last = &slices->at[slices->len - 1];
            last->count = span_end(functions) - last->first;
            held += code;
        }
    }
    return slices;
}

/* Gives whether the child succeeded. */
static bool wait_for_child(struct unit *unit)
{
    int status = 0;
    if (wait(&status) > 0)
        meter_step(&unit->control->meter);
    return status == 0;
}

/*
 * Gives how many children were not started, or died. Each ends up copying nearly all of its parent's memory,
 * which limits how many run at once.
 */
static guint compile_slices(struct unit *unit, const SpanArray *slices, const bool *known,
                            struct measured *all)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    guint most = import_children(&unit->control->options, (uint64_t)usage.ru_maxrss << 10), running = 0,
          lost = 0;
    meter_start(&unit->control->meter, METER_COMPILING, MEASURED_LEVELS * (size_t)slices->len);
    for (guint job = 0; job < MEASURED_LEVELS * slices->len; job++) {
        for (; running >= most; running--)
            lost += !wait_for_child(unit);
        pid_t parent = getpid(), child = fork();
        if (!child) {
            helper_die_with(parent);
            struct span slice = slices->at[job / MEASURED_LEVELS];
            compile_slice(&(struct slice_job){unit, slice, job % MEASURED_LEVELS, all, NULL}, known);
            _exit(0);
        }
        running += child > 0;
        lost += child < 0;
    }
    for (; running; running--)
        lost += !wait_for_child(unit);
    return lost;
}

/* In memory that the children share. NULL if there is none. */
static struct measured *map_results(const struct unit *unit, size_t *size)
{
    size_t blocks = 0;
    FOR_EACH_BODY (f, unit)
        blocks += unit->program->functions[f].block_count;
    *size = (unit->bodies->len * sizeof(struct measured)) + ((blocks + 1) * sizeof(struct block));
    struct measured *all = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED)
        return NULL;
    struct block *next = (struct block *)(all + unit->bodies->len);
    FOR_EACH_BODY (f, unit) {
        all[f].blocks = next;
        next += unit->program->functions[f].block_count;
    }
    return all;
}

static void take_results(struct function *function, const struct measured *measured)
{
    function->bytes = measured->bytes[OPTIMIZE_FOR_SPEED];
    function->small_bytes =
        measured->bytes[OPTIMIZE_FOR_SIZE] ? measured->bytes[OPTIMIZE_FOR_SIZE] : function->bytes;
    function->split_bytes = measured->split_bytes;
    function->frame_bytes = measured->frame_bytes;
    function->has_work = !memchr(measured->has_work, false, sizeof measured->has_work);
    for (uint32_t b = 0; b < function->block_count && function->has_work; b++)
        memcpy(function->blocks[b].work, measured->blocks[b].work, sizeof measured->blocks[b].work);
}

void unit_measure_bytes(struct unit *unit, const bool *known)
{
    size_t size = 0;
    struct measured *all = map_results(unit, &size);
    if (!all)
        return;
    g_autoptr(SpanArray) slices = cut_into_slices(unit, known);
    guint lost = unit->machine ? compile_slices(unit, slices, known, all) : 0;
    if (lost)
        fprintf(stderr,
                HELPER_WARNING
                "%u of %u processes that measure machine code died, so some sizes are guessed from the IR; "
                "if memory ran out, import with a lower --memory\n",
                lost, MEASURED_LEVELS * slices->len);
    FOR_EACH_BODY (f, unit)
        if (!known[unit->program->functions[f].module])
            take_results(&unit->program->functions[f], &all[f]);
    munmap(all, size);
}
