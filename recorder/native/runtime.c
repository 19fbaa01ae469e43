/*
 * The runtime of an instrumented program: see counts.h for the tree that it builds.
 *
 * Before a call, the caller leaves its call site in a thread-local variable. The callee finds its node from
 * that site, and keeps the node in a local. No stack is kept, so exceptions and longjmp need no care. A
 * function restores the variable when it returns, so a signal handler may run between a call and its callee.
 *
 * `record` compiles this file with the user's clang, and it is linked into every module as IR, so the links
 * need no change. Its symbols are weak and hidden, which leaves one copy in each binary. It may run in a
 * signal handler, before any constructor, or in a program that defines malloc() or open() itself. So it takes
 * no lock, and makes its own system calls.
 */
#include "recorder/native/counts.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ONE_IN_EACH_BINARY __attribute__((weak, visibility("hidden")))
#define INLINED __attribute__((always_inline))
#define LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define SWAP_IF(place, expected, value)                                                                      \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/* A longer chain of calls starts a new context. */
enum { DEEPEST_CONTEXT = 128 };

struct process {
    char *file; /* the whole of it; MAP_FAILED if there is none, as when the build runs a program that it has
                   made */
    uint64_t binary;
    char *windows[THREAD_PLANES]; /* Each shows one plane, and is aligned so that a pointer into it gives an
                                     offset. */
};

struct thread {
    struct call_counter *site;
    const void *target; /* of the last indirect call */
    char *plane;
};

ONE_IN_EACH_BINARY struct process inlinesim_process;
ONE_IN_EACH_BINARY struct call_counter inlinesim_no_site;
ONE_IN_EACH_BINARY __thread struct thread inlinesim_thread = {.site = &inlinesim_no_site};

ONE_IN_EACH_BINARY extern const struct map_header first_map[] __asm__("__start_" MAPS_SECTION);
ONE_IN_EACH_BINARY extern const struct map_header end_of_maps[] __asm__("__stop_" MAPS_SECTION);

static struct counts_header *header(void)
{
    return (struct counts_header *)inlinesim_process.file;
}

static void *shape(uint32_t offset)
{
    return inlinesim_process.file + ((size_t)SHAPE_PLANE * PLANE_BYTES) + offset;
}

static char *map_memory(size_t bytes, int access, int kind, long file)
{
    return (char *)syscall(SYS_mmap, NULL, bytes, access, kind | MAP_NORESERVE, file, 0L);
}

static void insist(bool done)
{
    static const char message[] = "inlinesim: the recorder cannot map its counts; raise `ulimit -v`\n";
    if (done)
        return;
    syscall(SYS_write, STDERR_FILENO, message, sizeof message - 1);
    syscall(SYS_exit_group, 1);
}

static char *new_window(void)
{
    char *start =
        map_memory(2 * (size_t)PLANE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    insist(start != MAP_FAILED);
    return start + (-(uintptr_t)start % PLANE_BYTES);
}

/* This needs no file descriptor, which a server may have closed, and no right to open the file again. */
static void show_plane(char *window, uint32_t plane)
{
    char *source = inlinesim_process.file + ((size_t)(FIRST_THREAD_PLANE + plane) * PLANE_BYTES);
    insist(syscall(SYS_mremap, source, 0L, (size_t)PLANE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, window) != -1);
}

static bool has_ended(uint64_t owner)
{
    return syscall(SYS_tgkill, owner >> 32, owner & UINT32_MAX, 0) && errno == ESRCH;
}

/* The thread may own a plane already, through another binary or from before an exec(). */
static uint32_t claim_plane(void)
{
    uint64_t *owners = header()->owners,
             self = (uint64_t)syscall(SYS_getpid) << 32 | (uint64_t)syscall(SYS_gettid);
    for (uint32_t i = 0; i < THREAD_PLANES; i++)
        if (LOAD(&owners[i]) == self)
            return i;
    for (uint32_t i = 0; i < THREAD_PLANES; i++) {
        uint64_t owner = LOAD(&owners[i]);
        if ((!owner || has_ended(owner)) && SWAP_IF(&owners[i], &owner, self))
            return i;
    }
    STORE(&header()->crowded, true);
    return self % THREAD_PLANES;
}

/* The child's frames still point into its parent's plane, so a plane of its own is put at that address. */
static void after_fork(void)
{
    char *window = inlinesim_thread.plane;
    if (!window)
        return;
    int saved = errno;
    uint32_t plane = claim_plane();
    show_plane(window, plane);
    for (uint32_t i = 0; i < THREAD_PLANES; i++)
        if (inlinesim_process.windows[i] == window)
            inlinesim_process.windows[i] = NULL;
    inlinesim_process.windows[plane] = window;
    errno = saved;
}

static void open_counts(void)
{
    uint64_t binary = 0;
    for (const struct map_header *map = first_map; map < end_of_maps; map = map_after(map))
        binary += map->module;
    STORE(&inlinesim_process.binary, binary);
    long descriptor = syscall(SYS_openat, AT_FDCWD, COUNTS_PATH, O_RDWR | O_CLOEXEC);
    char *file = MAP_FAILED, *none = NULL;
    if (descriptor >= 0) {
        file = map_memory(COUNTS_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
        insist(file != MAP_FAILED);
        syscall(SYS_close, descriptor);
    }
    if (SWAP_IF(&inlinesim_process.file, &none, file) && file != MAP_FAILED)
        pthread_atfork(NULL, NULL, after_fork);
}

static char *start_thread(void)
{
    int saved = errno;
    if (!LOAD(&inlinesim_process.file))
        open_counts();
    bool counts = inlinesim_process.file != MAP_FAILED;
    uint32_t plane = counts ? claim_plane() : 0;
    char *window = LOAD(&inlinesim_process.windows[plane]);
    if (!window) {
        window = new_window();
        if (counts)
            show_plane(window, plane);
        STORE(&inlinesim_process.windows[plane], window);
    }
    errno = saved;
    return inlinesim_thread.plane = window;
}

/* Gives 0 if the tree would pass that many eighths of its capacity. */
static uint32_t allocate(uint32_t bytes, uint32_t eighths)
{
    uint32_t used = LOAD(&header()->used);
    while (used + bytes <= header()->capacity / 8 * eighths)
        if (SWAP_IF(&header()->used, &used, used + bytes))
            return used;
    return 0;
}

/* Edges may go on being added after contexts, and base nodes after edges. */
enum { CONTEXT_EIGHTHS = 6, EDGE_EIGHTHS = 7, BASE_EIGHTHS = 8 };

/*
 * How often a call must be made before it gets a context of its own. That is at once in the first quarter of
 * the tree, and then doubles in steps. Otherwise a program's start would use up the room that its hot loops
 * need later.
 */
static uint64_t calls_for_a_context(void)
{
    enum { DOUBLINGS = 24 };
    uint32_t used = LOAD(&header()->used), quarter = header()->capacity / 4;
    return used < quarter ? 1 : (uint64_t)2 << ((uint64_t)(used - quarter) * DOUBLINGS / 2 / quarter);
}

static uint32_t add_node(const struct function_descriptor *function, uint32_t site, uint32_t depth)
{
    uint32_t node = allocate(function->counter_bytes + (function->site_count * PLANE_UNIT),
                             site ? CONTEXT_EIGHTHS : BASE_EIGHTHS);
    if (!node)
        return 0;
    *(struct context_node *)shape(node) =
        (struct context_node){inlinesim_process.binary, function->module, function->body, site, depth, 0};
    struct context_site *sites = shape(node + function->counter_bytes);
    for (size_t i = 0; i < function->site_count; i++)
        sites[i] = (struct context_site){node, function->hashes[2 * i], function->hashes[(2 * i) + 1], 0};
    return node;
}

static bool is_node_of(const struct context_node *node, const struct function_descriptor *function)
{
    return node->body == function->body && node->module == function->module &&
           node->binary == inlinesim_process.binary;
}

static uint32_t *bucket_of(uint32_t site, uint32_t tag)
{
    return &header()->buckets[((site / PLANE_UNIT) + tag) % EDGE_BUCKETS];
}

/* Tags tell apart the few callees of one site, but not all the functions of a program. */
static uint32_t find_edge(uint32_t site, const struct function_descriptor *function)
{
    uint32_t at = LOAD(bucket_of(site, function->tag));
    for (const struct context_edge *edge = NULL; at; at = edge->next) {
        edge = shape(at);
        if (edge->site == site && edge->tag == function->tag &&
            (site || is_node_of(shape(edge->node), function)))
            break;
    }
    return at;
}

/* Two threads may each add the same edge. Their counts are added up when the file is read. */
static uint32_t add_edge(uint32_t site, uint32_t tag, uint32_t node)
{
    uint32_t at = allocate(sizeof(struct context_edge), site ? EDGE_EIGHTHS : BASE_EIGHTHS),
             *bucket = bucket_of(site, tag);
    if (!at)
        return 0;
    struct context_edge *edge = shape(at);
    *edge = (struct context_edge){site, tag, node, LOAD(bucket)};
    while (!SWAP_IF(bucket, &edge->next, at))
        ;
    return at;
}

/* Gives TREE_BYTES if the tree is full. */
static uint32_t base_node(const struct function_descriptor *function)
{
    uint32_t edge = find_edge(0, function), node = edge ? 0 : add_node(function, 0, 0);
    if (edge || (node && (edge = add_edge(0, function->tag, node))))
        return ((const struct context_edge *)shape(edge))->node;
    STORE(&header()->overflowed, true);
    return TREE_BYTES;
}

/* It is not the callee if it is a signal handler, or is called back by code from outside the binary. */
static bool is_callee(const struct context_site *site, const struct function_descriptor *function,
                      const void *address)
{
    const uint32_t *names = function->hashes + (2 * (size_t)function->site_count);
    for (uint32_t i = 0; i < function->name_count; i++)
        if (names[i] == site->callee)
            return true;
    return !site->callee && address && address == inlinesim_thread.target;
}

/* Recursion is folded: a call that the context has made before leads back to the same node. Gives 0 if it has
 * not. */
static uint32_t enclosing_node(const struct context_site *site, const struct function_descriptor *function)
{
    uint32_t at = site->node;
    for (const struct context_node *node = shape(at); node->site; node = shape(at)) {
        const struct context_site *above = shape(node->site);
        if (above->place == site->place && is_node_of(node, function))
            return at;
        at = above->node;
    }
    return 0;
}

/* Gives 0 if the call is not to have a context yet. */
static uint32_t add_context(uint32_t at, const struct function_descriptor *function, uint64_t calls)
{
    const struct context_node *caller = shape(((const struct context_site *)shape(at))->node);
    return caller->depth < DEEPEST_CONTEXT && calls >= calls_for_a_context()
               ? add_node(function, at, caller->depth + 1)
               : 0;
}

static uint32_t add_call(uint32_t at, const struct function_descriptor *function)
{
    struct context_site *site = shape(at);
    uint32_t node = site->place ? enclosing_node(site, function) : base_node(function), none = 0;
    node = node ? node : add_context(at, function, 1);
    node = node ? node : base_node(function) + EDGE_IS_CUT;
    uint32_t edge = node < TREE_BYTES ? add_edge(at, function->tag, node) : 0;
    SWAP_IF(&site->first_edge, &none, edge);
    return edge;
}

/* Counts a call on its edge, and gives the callee's node. */
static uint32_t follow_edge(char *plane, uint32_t at, const struct function_descriptor *function)
{
    struct context_edge *edge = shape(at);
    uint64_t calls = ++((struct call_counter *)(plane + at))->count;
    uint32_t node = LOAD(&edge->node),
             own = node & EDGE_IS_CUT ? add_context(edge->site, function, calls) : 0;
    if (own && SWAP_IF(&edge->node, &node, own))
        node = own;
    if (node & EDGE_IS_CUT) {
        ((struct plane_header *)plane)->cut_calls++;
        return node - EDGE_IS_CUT;
    }
    if (LOAD(&((struct context_site *)shape(edge->site))->first_edge) == at)
        STORE(&((struct call_counter *)(plane + edge->site))->cache,
              (uint64_t)(node - edge->site) << 32 | function->tag);
    return node;
}

/* The slow path of inlinesim_enter(). */
ONE_IN_EACH_BINARY __attribute__((noinline)) char *
inlinesim_find_node(const struct call_counter *counter, const struct function_descriptor *function,
                    const void *address)
{
    char *plane = inlinesim_thread.plane ? inlinesim_thread.plane : start_thread();
    if (inlinesim_process.file == MAP_FAILED)
        return plane + TREE_BYTES;
    uint32_t at = (uintptr_t)counter % PLANE_BYTES;
    if (counter == &inlinesim_no_site || at >= TREE_BYTES)
        return plane + base_node(function);
    const struct context_site *site = shape(at);
    uint32_t edge = LOAD(&site->first_edge);
    if (!edge || ((const struct context_edge *)shape(edge))->tag != function->tag)
        edge = find_edge(at, function);
    if (!edge && is_callee(site, function, address) && !(edge = add_call(at, function)))
        ((struct plane_header *)plane)->cut_calls++;
    return plane + (edge ? follow_edge(plane, edge, function) : base_node(function));
}

/*
 * The instrumenter calls the rest. Counts are volatile, since one that a loop kept in a register would be
 * lost to a signal.
 */

INLINED struct call_counter *inlinesim_caller(void)
{
    return inlinesim_thread.site;
}

INLINED char *inlinesim_enter(struct call_counter *site, const struct function_descriptor *function,
                              const void *address)
{
    uint64_t cache = __atomic_load_n(&site->cache, __ATOMIC_RELAXED);
    if (__builtin_expect((uint32_t)cache != function->tag, false))
        return inlinesim_find_node(site, function, address);
    ++*(volatile uint64_t *)&site->count;
    return (char *)site + ((int64_t)cache >> 32);
}

INLINED void inlinesim_count(char *node, uint64_t offset)
{
    ++*(volatile uint64_t *)(node + offset);
}

INLINED void inlinesim_call(char *node, uint64_t offset)
{
    inlinesim_thread.site = (struct call_counter *)(node + offset);
}

INLINED void inlinesim_call_through(const void *target)
{
    inlinesim_thread.target = target;
}

INLINED void inlinesim_leave(struct call_counter *site)
{
    inlinesim_thread.site = site;
}
