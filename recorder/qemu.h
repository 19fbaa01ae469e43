/* What the recorder uses of QEMU's plugin interface. Debian ships no header for it. */
#ifndef RECORDER_QEMU_H
#define RECORDER_QEMU_H

#include <stddef.h>
#include <stdint.h>

struct qemu_block;
struct qemu_instruction;

typedef void on_translation(uint64_t id, struct qemu_block *block);
typedef void on_execution(unsigned cpu, void *data);
typedef void on_system_call(uint64_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                            uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8);
typedef void on_system_return(uint64_t id, unsigned cpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, on_translation *callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, on_execution *callback, int flags,
                                          void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, on_system_call *callback);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, on_system_return *callback);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
size_t qemu_plugin_insn_size(const struct qemu_instruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_instruction *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
const char *qemu_plugin_path_to_binary(void);

#define FOR_QEMU __attribute__((visibility("default")))
FOR_QEMU int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

#endif
