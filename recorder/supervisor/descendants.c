#include "recorder/supervisor/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The line is "PID (NAME) STATE PARENT ...", and the name may hold anything. 0 if the process has gone. */
static pid_t parent_of(pid_t process)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *name_end = fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static bool descends_from(pid_t process, pid_t ancestor)
{
    while (process > 1)
        if ((process = parent_of(process)) == ancestor)
            return true;
    return false;
}

unsigned descendants_signal(int number)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return 0;
    unsigned count = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        count += descends_from(process, getpid()) && !kill(process, number);
    }
    closedir(folder);
    return count;
}
