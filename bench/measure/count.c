/*
 * count-instructions RESULT RECORDER BINARY [ARGUMENT...]: runs a program under qemu with the recorder's
 * plugin. RESULT gets a line with its instructions and calls, and then a line for each function that ran.
 */
#include "callgraph/support/file.h"
#include "cli/record/tally_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool emulate(const struct elf_file *binary, const char *plugin, char **command, struct error *err)
{
    bool arm = binary->header.e_machine == EM_AARCH64;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *words[] = {arm ? "qemu-aarch64" : "qemu-x86_64",
                           "-L",
                           arm ? "/usr/aarch64-linux-gnu" : "/",
                           "-seed",
                           "1",
                           "-plugin",
                           plugin};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_strv_builder_add(builder, words[i]);
    for (; *command; command++)
        g_strv_builder_add(builder, *command);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    int status = 0;
    return (g_spawn_sync(NULL, all, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL) &&
            !status) ||
           error_at(err, binary->path, 0, "it failed under %s", words[0]);
}

static bool write_counts(const struct tally_file *file, const char *path, struct error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 "\t%" PRIu64 "\n", file->tally->instructions, file->tally->calls);
    for (uint32_t f = 0; f < file->tally->function_count; f++) {
        uint64_t instructions = tally_functions(file->tally)[f].instructions;
        if (instructions)
            g_string_append_printf(text, "%" PRIu64 "\t%s\n", instructions,
                                   (const char *)file->names->pdata[f]);
    }
    return file_write(path, text->str, text->len, err);
}

static bool count(const char *result, const char *recorder, char **command, struct error *err)
{
    g_autoptr(ElfFile) binary = elf_file_open(*command, err);
    if (!binary)
        return false;
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    g_ptr_array_add(binaries, binary);
    g_autofree char *path = g_strconcat(result, ".tally", NULL),
                    *plugin = g_strconcat(recorder, ",tally=", path, NULL);
    g_autoptr(TallyFile) file = tally_file_new(path, binaries, 0, err);
    bool ok = file && emulate(binary, plugin, command, err) && write_counts(file, result, err);
    unlink(path);
    return ok;
}

int main(int argc, char **argv)
{
    struct error err;
    if (argc > 3 && count(argv[1], argv[2], argv + 3, &err))
        return 0;
    fprintf(stderr, "count-instructions: %s\n",
            argc > 3 ? err.message : "usage: count-instructions RESULT RECORDER BINARY [ARGUMENT...]");
    return 1;
}
