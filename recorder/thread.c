/*
 * A plugin cannot read registers, so each thread keeps a shadow stack from the calls and returns that it
 * sees. Samples are offered at short, randomised intervals, and the tally keeps a uniform choice of them
 * (reservoir sampling). So the sampling period adapts to the workload's length, which need not be known
 * beforehand.
 */
#include "recorder/thread.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    CACHED_FUNCTIONS = 64,
    FLUSH_BLOCKS = 1 << 14, /* A thread that is killed loses no more than these. */
    MOST_FRAMES = 1 << 20,
    SIGNAL_FRAME = 1, /* stands for the return address of a handler */
};

struct frame {
    struct place back;
    const struct tally_function *caller;
};

struct thread {
    const struct block *previous, *interrupted;
    uint64_t instructions, calls, blocks;
    /* Counts are batched here, or threads would contend for the tally's atomic counters. */
    struct cached {
        struct tally_function *function;
        uint64_t instructions;
    } cache[CACHED_FUNCTIONS];
    struct tally_branch ring[TALLY_BRANCHES];
    /* `taken` counts branches. Those before `valid_from` do not fit the present stack. */
    uint64_t taken, valid_from, next_sample, random;
    struct frame *frames;
    size_t depth, room;
};

static struct tally *tally;
static pthread_key_t owner;
static _Thread_local __attribute__((tls_model("initial-exec"))) struct thread *self;

static void *allocated_or_die(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static void free_thread(void *data)
{
    free(((struct thread *)data)->frames);
    free(data);
}

void threads_start(struct tally *shared)
{
    tally = shared;
    pthread_key_create(&owner, free_thread);
}

/* SplitMix64. */
static uint64_t mix(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static void flush_function(struct cached *cached)
{
    if (cached->function && cached->instructions)
        cached->function->instructions += cached->instructions;
    cached->instructions = 0;
}

void thread_flush(void)
{
    if (!self)
        return;
    for (size_t i = 0; i < CACHED_FUNCTIONS; i++)
        flush_function(&self->cache[i]);
    tally->instructions += self->instructions;
    tally->calls += self->calls;
    self->instructions = self->calls = 0;
}

static void count(struct thread *thread, const struct block *block, uint32_t instructions)
{
    thread->instructions += instructions;
    if (!block->function)
        return;
    struct cached *cached =
        &thread->cache[(uintptr_t)block->function / sizeof *block->function % CACHED_FUNCTIONS];
    if (cached->function != block->function) {
        flush_function(cached);
        cached->function = block->function;
    }
    cached->instructions += instructions;
}

static void push(struct thread *thread, struct frame frame)
{
    if (thread->depth == MOST_FRAMES)
        thread->depth = 0;
    if (thread->depth == thread->room) {
        thread->room = thread->room ? 2 * thread->room : TALLY_FRAMES;
        thread->frames = allocated_or_die(realloc(thread->frames, thread->room * sizeof frame));
    }
    thread->frames[thread->depth++] = frame;
}

static bool return_to(struct thread *thread, uint64_t guest)
{
    for (size_t i = thread->depth; i-- > 0;) {
        if (thread->frames[i].back.guest != guest)
            continue;
        if (i + 1 < thread->depth)
            thread->valid_from = thread->taken;
        thread->depth = i;
        return true;
    }
    return false;
}

/*
 * After a throw or a longjmp, pops the shadow stack down to the latest call made by `function`. After a
 * switch of stacks there may be none, and the stack is emptied.
 */
static void land_in(struct thread *thread, const struct tally_function *function)
{
    bool found = false;
    while (thread->depth && !found)
        found = thread->frames[--thread->depth].caller == function;
    thread->valid_from = thread->taken;
}

static void fill(struct tally_sample *sample, const struct thread *thread, uint16_t branches)
{
    sample->branch_count = branches;
    sample->frame_count = (uint16_t)(thread->depth < TALLY_FRAMES ? thread->depth : TALLY_FRAMES);
    for (size_t i = 0; i < branches; i++)
        sample->branches[i] = thread->ring[(thread->taken - 1 - i) % TALLY_BRANCHES];
    for (size_t i = 0; i < sample->frame_count; i++)
        sample->frames[i] = thread->frames[thread->depth - 1 - i].back.address;
}

static void offer_sample(struct thread *thread)
{
    uint64_t known = thread->taken - thread->valid_from;
    uint16_t branches = (uint16_t)(known < TALLY_BRANCHES ? known : TALLY_BRANCHES);
    bool inside = false;
    for (size_t i = 0; i < branches && !inside; i++)
        inside = thread->ring[(thread->taken - 1 - i) % TALLY_BRANCHES].to != TALLY_OUTSIDE;
    thread->next_sample = thread->taken + (TALLY_PERIOD / 2) + (mix(++thread->random) % TALLY_PERIOD);
    if (!inside || branches < 2)
        return;
    uint64_t number = tally->offered++;
    uint64_t slot = number < tally->capacity ? number : mix(number) % (number + 1);
    struct tally_sample *sample = slot < tally->capacity ? &tally_samples(tally)[slot] : NULL;
    if (!sample || atomic_exchange(&sample->busy, 1))
        return;
    fill(sample, thread, branches);
    sample->busy = 0;
}

static void take_branch(struct thread *thread, const struct block *from, const struct block *to)
{
    /*
     * Branches are counted only once the program itself is reached. The dynamic loader's work depends on the
     * environment, and would shift every sample.
     */
    if (thread->taken || to->start.address != TALLY_OUTSIDE)
        thread->ring[thread->taken++ % TALLY_BRANCHES] =
            (struct tally_branch){from->last.address, to->start.address};
    bool enters = from->exit == EXIT_CALL || (to->function && to->function->start == to->start.address);
    bool returns = from->exit == EXIT_RETURN && return_to(thread, to->start.guest);
    if (from->exit == EXIT_CALL)
        push(thread, (struct frame){from->next, from->function});
    else if (!enters && !returns && to->function &&
             (from->exit == EXIT_RETURN || to->function != from->function))
        land_in(thread, to->function);
    if (thread->taken >= thread->next_sample && !enters) /* llvm-profgen drops a sample in a prologue. */
        offer_sample(thread);
}

static void enter_handler(struct thread *thread, const struct block *interrupted)
{
    thread->interrupted = interrupted;
    thread->valid_from = thread->taken;
    if (tally->capacity)
        push(thread, (struct frame){.back = {SIGNAL_FRAME, TALLY_OUTSIDE}});
}

void thread_leave_handler(void)
{
    if (!self)
        return;
    return_to(self, SIGNAL_FRAME);
    self->valid_from = self->taken;
    self->previous = self->interrupted;
    self->interrupted = NULL;
}

void thread_enter_block(unsigned cpu __attribute__((unused)), void *data)
{
    if (!self) {
        self = allocated_or_die(calloc(1, sizeof *self));
        pthread_setspecific(owner, self);
    }
    struct thread *thread = self;
    const struct block *from = thread->previous, *to = data;
    thread->previous = to;
    /*
     * qemu lists an instruction that crosses a page boundary in two blocks, but runs it only in the second.
     */
    bool split = from && from->length > 1 && from->exit != EXIT_REPEAT && from->last.guest == to->start.guest;
    count(thread, to, split ? to->length - 1 : to->length);
    if (++thread->blocks % FLUSH_BLOCKS == 0)
        thread_flush();
    if (to->is_handler)
        enter_handler(thread, from);
    if (!from || split || to->is_handler || from->exit == EXIT_REPEAT)
        return;
    thread->calls += from->exit == EXIT_CALL;
    if (tally->capacity && (from->exit != EXIT_JUMP || from->next.guest != to->start.guest))
        take_branch(thread, from, to);
}
