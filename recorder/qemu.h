/* What the recorder uses of QEMU's plugin interface. Debian ships no header for it. */
#ifndef RECORDER_QEMU_H
#define RECORDER_QEMU_H

#include <stddef.h>
#include <stdint.h>

#ifndef PLUGIN_VERSION
#define PLUGIN_VERSION 1
#endif

struct qemu_block;
struct qemu_instruction;

#define UNUSED __attribute__((unused))

/* In version 7, a callback gets no plugin id, but gets a last pointer that was given when it was registered.
 */
#if PLUGIN_VERSION >= 7
#define CALLBACK_PARAMETERS(...) __VA_ARGS__, void *data UNUSED
#define AND_DATA(data) , data
#else
#define CALLBACK_PARAMETERS(...) uint64_t id UNUSED, __VA_ARGS__
#define AND_DATA(data)
#endif

typedef void on_translation(CALLBACK_PARAMETERS(struct qemu_block *block));
typedef void on_execution(unsigned cpu, void *data);
typedef void on_system_call(CALLBACK_PARAMETERS(unsigned cpu, int64_t number, uint64_t a1, uint64_t a2,
                                                uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6,
                                                uint64_t a7, uint64_t a8));

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, on_translation *callback AND_DATA(void *data));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, on_execution *callback, int flags,
                                          void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, on_system_call *callback AND_DATA(void *data));
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
const char *qemu_plugin_path_to_binary(void);

#define FOR_QEMU __attribute__((visibility("default")))
FOR_QEMU int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

#endif
