#include "cli/sampling/qemu.h"

#include "callgraph/support/file.h"
#include "cli/cli.h"
#include "cli/sampling/tool_check.h"
#include "cli/toolchain/private_file.h"
#include "cli/toolchain/shell.h"
#include "cli/toolchain/tools.h"
#include "folder/scratch.h"
#include "recorder/tally.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

enum { LOAD_ADDRESS = 0x400000, LARGEST_PAGE = 0x10000 };

#define QEMU_REMEDY                                                                                          \
    "That takes QEMU 7.2 to 11.1 with plugins, which a static build such as Debian 13's lacks. Put "         \
    "one first on the PATH: that of Debian 12's qemu-user, or one built with --enable-plugins"

char *qemu_for_target(const char *target, struct error *err)
{
    g_autofree char *name = g_strdup_printf("qemu-%.*s", (int)strcspn(target, "-"), target);
    if (g_str_equal(name, "qemu-x86_64") || g_str_equal(name, "qemu-aarch64"))
        return tool_find(name, "qemu-user", err);
    error_format(
        err, NULL, 0,
        "the recorder knows x86-64 and AArch64, and this build is for %s; record on the real machine, and "
        "give --profile",
        target);
    return NULL;
}

/* QEMU 11.1 has changed the callbacks of plugins, and takes only version 7 of their interface. */
char *qemu_plugin(const char *qemu, struct error *err)
{
    struct error ignored; /* Running it with the plugin will say more. */
    g_autoptr(GBytes) output = run_program((const char *[]){qemu, "--version", NULL}, &ignored);
    g_autofree char *text =
                        output ? g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output)) : NULL,
                    *version = text ? regex_capture(text, " version (\\d+\\.\\d+)") : NULL;
    return private_file(version && strverscmp(version, "11.1") >= 0 ? "inlinesim-recorder-7.so"
                                                                    : "inlinesim-recorder.so",
                        err);
}

/*
 * Writes an ELF program that only calls exit(0). It is made by hand, as the project's compiler may need the
 * build's flags to link one.
 */
static bool write_program(const char *path, uint16_t machine, struct error *err)
{
    struct program_image {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
        char code[16];
    } image = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_EXEC,
                   .e_machine = machine,
                   .e_version = EV_CURRENT,
                   .e_entry = LOAD_ADDRESS + offsetof(struct program_image, code),
                   .e_phoff = offsetof(struct program_image, segment),
                   .e_ehsize = sizeof image.header,
                   .e_phentsize = sizeof image.segment,
                   .e_phnum = 1},
        .segment = {.p_type = PT_LOAD,
                    .p_flags = PF_R | PF_X,
                    .p_vaddr = LOAD_ADDRESS,
                    .p_filesz = sizeof image,
                    .p_memsz = sizeof image,
                    .p_align = LARGEST_PAGE}};
    /* mov $60, %eax; xor %edi, %edi; syscall */
    static const char x86[sizeof image.code] = "\xb8\x3c\x00\x00\x00\x31\xff\x0f\x05";
    /* mov x0, #0; mov x8, #93; svc #0 */
    static const char arm[sizeof image.code] = "\x00\x00\x80\xd2\xa8\x0b\x80\xd2\x01\x00\x00\xd4";
    memcpy(image.code, machine == EM_AARCH64 ? arm : x86, sizeof image.code);
    return file_write(path, &image, sizeof image, err);
}

static bool run_with_plugin(const char *qemu, const char *plugin, uint16_t machine, const char *folder,
                            struct error *err)
{
    g_autofree char *program = g_build_filename(folder, "program", NULL);
    g_autofree char *path = g_build_filename(folder, "tally", NULL);
    g_autofree struct tally *empty = g_new0(struct tally, 1);
    empty->machine = machine;
    if (!write_program(program, machine, err) || !file_write(path, empty, sizeof *empty, err))
        return false;
    /* The plugin is reached by a link, as its own path may hold a comma, which would end qemu's option. */
    g_autoptr(GString) command = g_string_new("chmod +x program && ln -s");
    shell_append(command, plugin);
    shell_append(g_string_append(command, " recorder.so &&"), qemu);
    g_string_append(command, " -plugin ./recorder.so,tally=tally ./program");
    g_autofree char *failure = g_strconcat(qemu, " cannot load the recorder's plugin", NULL);
    struct error cause;
    if (!tool_check(command->str, folder, failure, &cause))
        return error_set(err, "%s\n" QEMU_REMEDY, cause.message);
    g_autoptr(GBytes) counted = file_read(path, err);
    if (!counted)
        return false;
    const struct tally *tally = g_bytes_get_data(counted, NULL);
    return (g_bytes_get_size(counted) == sizeof *tally && tally->processes) ||
           error_set(err, "%s: it ran a program without it.\n" QEMU_REMEDY, failure);
}

bool qemu_check(const char *qemu, const char *target, struct error *err)
{
    g_autofree char *plugin = qemu_plugin(qemu, err);
    g_autoptr(Scratch) folder = plugin ? scratch_new(err) : NULL;
    uint16_t machine = g_str_has_prefix(target, "aarch64") ? EM_AARCH64 : EM_X86_64;
    return folder && run_with_plugin(qemu, plugin, machine, folder, err);
}
