/* A software last-branch record: a qemu-user plugin for x86-64 that writes the
 * hybrid samples (call stack + 32 taken branches) that `perf script -F ip,brstack`
 * would print, so that llvm-profgen makes real CSSPGO profiles where the CPU has
 * no LBR. It also counts executed instructions and calls (not tail calls).
 *
 *   cc -O2 -shared -fPIC softlbr.c -o softlbr.so
 *   qemu-x86_64 -plugin ./softlbr.so,out=a.perf,period=20011 ./a.out   # link a.out with -no-pie
 *
 * Single-threaded guests only. Without out= it only counts. It stands in for perf in the tests.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Version 1 of QEMU's plugin interface; Debian ships no header for it. */
struct tb;
struct insn;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, struct tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct tb *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *), void *);
void qemu_plugin_register_vcpu_mem_cb(const struct insn *, void (*)(unsigned, uint32_t, uint64_t, void *),
                                      int, int, void *);
size_t qemu_plugin_tb_n_insns(const struct tb *);
uint64_t qemu_plugin_tb_vaddr(const struct tb *);
struct insn *qemu_plugin_tb_get_insn(const struct tb *, size_t);
const void *qemu_plugin_insn_data(const struct insn *);
size_t qemu_plugin_insn_size(const struct insn *);
uint64_t qemu_plugin_insn_vaddr(const struct insn *);
int qemu_plugin_version = 1;

enum exit_kind { JUMP, CALL, RETURN, REPEAT };
struct block {
    uint64_t start, last, next, length;
    enum exit_kind exit;
};

enum { DEPTH = 32, FRAMES = 127, STACK = 1 << 20 };
static struct {
    uint64_t from, to;
} ring[DEPTH];
static uint64_t stack[STACK], frames, taken, instructions, calls, period = 20011, due = 20011;
static uint64_t slot[STACK], pushed_at; /* where each return address lies on the guest's stack */
static uint64_t seed = 88172645463325252u;
static const struct block *previous;
static FILE *out;
static int report; /* a copy of standard error, which some guests close before they exit */

static enum exit_kind classify(const unsigned char *code)
{
    int repeated = 0;
    for (; *code == 0x66 || *code == 0x3e || *code == 0x2e || *code == 0xf2 || *code == 0xf3 ||
           (*code & 0xf0) == 0x40;
         code++)
        repeated |= *code == 0xf2 || *code == 0xf3;
    if (*code == 0xe8 || (*code == 0xff && (code[1] >> 3 & 7) == 2))
        return CALL;
    if (*code == 0xc3 || *code == 0xc2)
        return RETURN;
    return repeated && *code >= 0xa4 && *code <= 0xaf ? REPEAT : JUMP;
}

static void sample(uint64_t ip)
{
    fprintf(out, "\n\t%16" PRIx64 "\n", ip);
    for (uint64_t i = frames; i > 0 && frames - i < FRAMES; i--)
        fprintf(out, "\t%16" PRIx64 "\n", stack[i - 1]);
    for (unsigned i = 1; i <= DEPTH; i++)
        fprintf(out, " 0x%" PRIx64 "/0x%" PRIx64 "/P/-/-/0 ", ring[(taken - i) % DEPTH].from,
                ring[(taken - i) % DEPTH].to);
    fputc('\n', out);
}

static void unwind_to(uint64_t address)
{ /* more than one frame after a longjmp or a throw */
    for (uint64_t i = frames; i > 0; i--)
        if (stack[i - 1] == address) {
            frames = i - 1;
            return;
        }
}

static void on_call_access(unsigned cpu, uint32_t info, uint64_t address, void *data)
{
    (void)cpu, (void)info, (void)data;
    pushed_at = address; /* a call's last access is its push */
}

static void push(uint64_t address)
{
    while (frames && slot[frames - 1] <= pushed_at)
        frames--; /* left behind by a longjmp or a throw */
    if (frames < STACK)
        slot[frames] = pushed_at, stack[frames++] = address;
}

static void on_execute(unsigned cpu, void *data)
{
    const struct block *from = previous, *to = data;
    (void)cpu;
    previous = to;
    instructions += to->length;
    if (from && from->length > 1 && from->exit != REPEAT && from->last == to->start) {
        instructions--; /* QEMU lists an instruction that crosses a page in both blocks, and runs it in the
                           second */
        return;
    }
    if (!from || from->exit == REPEAT || (from->exit == JUMP && from->next == to->start))
        return;
    if (from->exit == CALL)
        push(from->next), calls++;
    if (from->exit == RETURN)
        unwind_to(to->start);
    ring[taken % DEPTH].from = from->last;
    ring[taken++ % DEPTH].to = to->start;
    if (!out || taken < due || from->exit == CALL)
        return; /* llvm-profgen drops samples in a prologue */
    sample(to->start);
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    due = taken + period / 2 + seed % period; /* jitter, so that loops do not alias */
}

static void on_translate(uint64_t id, struct tb *tb)
{
    struct block *block = malloc(sizeof *block);
    (void)id;
    if (!block)
        abort();
    block->length = qemu_plugin_tb_n_insns(tb);
    const struct insn *last = qemu_plugin_tb_get_insn(tb, block->length - 1);
    block->start = qemu_plugin_tb_vaddr(tb);
    block->last = qemu_plugin_insn_vaddr(last);
    block->next = block->last + qemu_plugin_insn_size(last);
    block->exit = classify(qemu_plugin_insn_data(last));
    if (block->exit == CALL)
        qemu_plugin_register_vcpu_mem_cb(last, on_call_access, 0, 3, NULL);
    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_execute, 0, block);
}

static void on_guest_exit(uint64_t id, void *data)
{
    (void)id, (void)data;
    if (out)
        fclose(out);
    dprintf(report, "instructions %" PRIu64 " calls %" PRIu64 " taken %" PRIu64 "\n", instructions, calls,
            taken);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    /* The target's name is the first field. Of any other, only the count of instructions is right. */
    if (strcmp(*(const char *const *)info, "x86_64") != 0 && argc)
        return fprintf(stderr, "softlbr decodes only x86-64; use `inlinesim record`\n"), 1;
    report = dup(STDERR_FILENO);
    for (int i = 0; i < argc; i++) {
        if (!strncmp(argv[i], "out=", 4) && !(out = fopen(argv[i] + 4, "w")))
            return perror(argv[i] + 4), 1;
        if (!strncmp(argv[i], "period=", 7) && (due = period = strtoull(argv[i] + 7, NULL, 10)) < 2UL * DEPTH)
            return fprintf(stderr, "period must be at least %d\n", 2 * DEPTH), 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_atexit_cb(id, on_guest_exit, NULL);
    return 0;
}
