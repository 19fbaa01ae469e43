#include "recorder/exec.h"

#include "recorder/qemu.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 256 }; /* as much of a file as Linux reads to see what it is */
enum { QEMU_WORDS = 13 };  /* the most that go before the guest's arguments */

/*
 * Reads the start of an executable. It refuses a set-user-ID program, which would lose its rights under qemu.
 */
static bool read_head(const char *path, char head[HEAD_BYTES + 1])
{
    struct stat status;
    memset(head, 0, HEAD_BYTES + 1);
    if (access(path, X_OK) || stat(path, &status) || !S_ISREG(status.st_mode) ||
        status.st_mode & (S_ISUID | S_ISGID))
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = file >= 0 && read(file, head, HEAD_BYTES) > 0;
    if (file >= 0)
        close(file);
    return ok;
}

static bool is_for_machine(const char *path, uint16_t machine)
{
    char head[HEAD_BYTES + 1];
    Elf64_Ehdr header;
    if (!read_head(path, head))
        return false;
    memcpy(&header, head, sizeof header);
    return !memcmp(head, ELFMAG, SELFMAG) && head[EI_CLASS] == ELFCLASS64 && header.e_machine == machine;
}

/* Cuts "#! INTERPRETER ARGUMENT" into its two parts. The second may be empty. */
static char *split_script_line(char *head, char **argument)
{
    size_t length = strcspn(head, "\n");
    while (head[length - 1] == ' ' || head[length - 1] == '\t')
        length--;
    head[length] = '\0';
    char *interpreter = head + 2 + strspn(head + 2, " \t"), *end = interpreter + strcspn(interpreter, " \t");
    *argument = end + strspn(end, " \t");
    *end = '\0';
    return interpreter;
}

/*
 * Translates a guest's array of strings, such as argv, leaving `room` empty places before it. To be freed;
 * NULL if memory runs out.
 */
static char **host_list(uintptr_t base, uint64_t address, size_t room)
{
    const uint64_t *list = (const uint64_t *)(base + address);
    size_t count = 0;
    while (address && list[count])
        count++;
    char **texts = calloc(room + count + 2, sizeof *texts);
    for (size_t i = 0; texts && i < count; i++)
        texts[room + i] = (char *)(base + list[i]);
    return texts;
}

/* `arguments` is what follows the program's name, and has room before it. */
static void start(const struct tally *tally, const char *path, const char *name, char **arguments,
                  char **environment)
{
    char real[PATH_MAX], plugin[PATH_MAX + sizeof ",count=off"];
    if (!realpath(path, real) || !is_for_machine(real, tally->machine))
        return;
    bool counted = !strncmp(real, tally->folder, strlen(tally->folder));
    snprintf(plugin, sizeof plugin, "%s%s", tally->plugin, counted ? "" : ",count=off");
    const char *words[] = {tally->qemu, "-seed", "1",  "-L", tally->libraries,
                           "-plugin",   plugin,  "-0", name, real};
    arguments -= sizeof words / sizeof *words;
    memcpy((void *)arguments, (const void *)words, sizeof words);
    execve(tally->qemu, arguments, environment);
}

void exec_under_qemu(const struct tally *tally, uintptr_t base, uint64_t path, uint64_t argv, uint64_t envp)
{
    char *file = (char *)(base + path), head[HEAD_BYTES + 1];
    if (!strcmp(file, "/proc/self/exe"))
        file = (char *)qemu_plugin_path_to_binary();
    char **list = host_list(base, argv, QEMU_WORDS), **environment = host_list(base, envp, 0);
    if (list && environment && read_head(file, head)) {
        char **arguments = list + QEMU_WORDS + 1, *name = arguments[-1] ? arguments[-1] : "";
        if (!strncmp(head, "#!", 2)) {
            char *argument = NULL;
            *--arguments = file;
            name = file = split_script_line(head, &argument);
            if (*argument)
                *--arguments = argument;
        }
        start(tally, file, name, arguments, environment);
    }
    free((void *)list);
    free((void *)environment);
}
