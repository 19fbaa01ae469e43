#include "cli/sampling/tool_check.h"

#include "callgraph/support/file.h"
#include "cli/toolchain/private_file.h"
#include "cli/toolchain/shell.h"
#include "folder/scratch.h"
#include "recorder/tally.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

enum { CHECK_SECONDS = 60, SHOWN_BYTES = 1200, LOAD_ADDRESS = 0x400000, LARGEST_PAGE = 0x10000 };

#define QEMU_REMEDY                                                                                          \
    "The recorder needs QEMU 7.2 to 11.0 with plugins, which a static build such as Debian 13's lacks. Put " \
    "one first on the PATH: that of Debian 12's qemu-user, or one built with --enable-plugins"

bool tool_check(const char *command, const char *folder, const char *failure, struct error *err)
{
    g_autofree char *joined = g_strconcat("exec 2>&1; ", command, NULL);
    g_auto(ShellResult) result = {0};
    struct error cause;
    if (shell_run(&(struct shell_job){.command = joined, .folder = folder, .timeout = CHECK_SECONDS}, &result,
                  &cause))
        return true;
    g_autofree char *said =
        g_strchomp(g_utf8_make_valid(result.tail->str, (gssize)MIN(result.tail->len, SHOWN_BYTES)));
    if (!*said)
        return error_set(err, "%s: %s", failure, cause.message);
    g_auto(GStrv) lines = g_strsplit(said, "\n", -1);
    g_autofree char *quoted = g_strjoinv("\n  | ", lines);
    return error_set(err, "%s. It says:\n  | %s", failure, quoted);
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

bool tool_check_qemu(const char *qemu, const char *target, struct error *err)
{
    g_autofree char *plugin = private_file("inlinesim-recorder.so", err);
    g_autoptr(Scratch) folder = plugin ? scratch_new(err) : NULL;
    uint16_t machine = g_str_has_prefix(target, "aarch64") ? EM_AARCH64 : EM_X86_64;
    return folder && run_with_plugin(qemu, plugin, machine, folder, err);
}

bool tool_check_profgen(const char *profgen, struct error *err)
{
    g_autoptr(GString) command = g_string_new(NULL);
    shell_append(command, profgen);
    shell_append(command, "--version");
    g_autofree char *failure = g_strconcat(profgen, " does not run, so install its LLVM again", NULL);
    return tool_check(command->str, NULL, failure, err);
}
