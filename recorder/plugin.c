/*
 * The qemu-user plugin behind `record` and `tune --run`: a last branch record (LBR) in software. Its
 * arguments are tally=FILE, and count=off for a program such as a shell, which is not counted but may start
 * one that is.
 */
#include "recorder/exec.h"
#include "recorder/mappings.h"
#include "recorder/qemu.h"
#include "recorder/thread.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

FOR_QEMU int qemu_plugin_version = PLUGIN_VERSION;

static struct tally *tally;
static const struct machine *machine;
static bool counted = true;
static uintptr_t guest_base;
static _Atomic uint64_t handlers[NSIG];

/*
 * QEMU 9 and later refuse version 1 of the interface, and are recognised by a function that only they have.
 * What this plugin uses is the same in both versions.
 */
__attribute__((constructor)) static void pick_version(void)
{
    if (PLUGIN_VERSION == 1 && dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new"))
        qemu_plugin_version = 2;
}

static struct place place_after(struct place start, uint64_t guest)
{
    return (struct place){guest, start.address == TALLY_OUTSIDE ? TALLY_OUTSIDE
                                                                : start.address + (guest - start.guest)};
}

static void translate(CALLBACK_PARAMETERS(struct qemu_block *code))
{
    size_t length = qemu_plugin_tb_n_insns(code);
    const struct qemu_instruction *first = qemu_plugin_tb_get_insn(code, 0);
    const struct qemu_instruction *last = qemu_plugin_tb_get_insn(code, length - 1);
    const unsigned char *bytes = qemu_plugin_insn_haddr(first);
    if (!bytes) /* x86's vsyscall page has no memory behind it. */
        return;
    struct place start = {.guest = qemu_plugin_insn_vaddr(first)};
    guest_base = (uintptr_t)bytes - start.guest;
    if (!counted)
        return;
    struct block *block = calloc(1, sizeof *block);
    if (!block)
        abort();
    start.address = mappings_address(tally, bytes);
    block->start = start;
    block->last = place_after(start, qemu_plugin_insn_vaddr(last));
    block->next = place_after(start, block->last.guest + qemu_plugin_insn_size(last));
    block->length = (uint32_t)length;
    block->exit = machine->classify(bytes + (block->last.guest - start.guest));
    block->function = function_at(tally, start.address);
    for (size_t i = 0; i < NSIG; i++)
        block->is_handler |= handlers[i] == start.guest;
    qemu_plugin_register_vcpu_tb_exec_cb(code, thread_enter_block, 0, block);
}

static void before_system_call(CALLBACK_PARAMETERS(unsigned cpu UNUSED, int64_t number, uint64_t a1,
                                                   uint64_t a2, uint64_t a3, uint64_t a4, uint64_t a5 UNUSED,
                                                   uint64_t a6 UNUSED, uint64_t a7 UNUSED,
                                                   uint64_t a8 UNUSED))
{
    thread_flush();
    if (number == machine->mmap && !(a4 & MAP_ANONYMOUS))
        mappings_forget();
    else if (number == machine->sigaction && a1 < NSIG &&
             a2) /* The handler is the structure's first field. */
        handlers[a1] = *(const uint64_t *)(guest_base + a2);
    else if (number == machine->sigreturn)
        thread_leave_handler();
    else if (number == machine->execve && a1)
        exec_under_qemu(tally, guest_base, a1, a2, a3);
}

static struct tally *map_tally(const char *path)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    off_t size = lseek(file, 0, SEEK_END);
    void *memory = size >= (off_t)sizeof *tally
                       ? mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

int qemu_plugin_install(uint64_t id, const void *info UNUSED, int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        if (!strncmp(argv[i], "tally=", strlen("tally=")))
            tally = map_tally(argv[i] + strlen("tally="));
        counted &= strcmp(argv[i], "count=off") != 0;
    }
    machine = tally ? machine_find(tally->machine) : NULL;
    if (!machine)
        return 1;
    tally->processes++;
    threads_start(tally);
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate AND_DATA(NULL));
    qemu_plugin_register_vcpu_syscall_cb(id, before_system_call AND_DATA(NULL));
    return 0;
}
