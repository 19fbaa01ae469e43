/* Picks the command. COMMANDS and VERSION come from the Makefile. */
#include "callgraph/support/nearest.h"
#include "cli/cli.h"
#include "cli/resources.h"

#include <stdio.h>
#include <string.h>

#define COMMAND(name) extern const struct command command_##name;
COMMANDS
#undef COMMAND

#define COMMAND(name) &command_##name,
static const struct command *commands[] = {COMMANDS};
#undef COMMAND

const char *argp_program_version = "inlinesim " VERSION;

static int by_rank(const void *a, const void *b)
{
    return COMPARE((*(const struct command *const *)a)->rank, (*(const struct command *const *)b)->rank);
}

static GString *help_text(void)
{
    qsort((void *)commands, G_N_ELEMENTS(commands), sizeof(void *), by_rank);
    GString *out =
        g_string_new("Usage: inlinesim COMMAND [ARGUMENT...]\n"
                     "Simulates profile-guided inliners on a sample profile, without a rebuild.\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(out, "  %-10s  %s\n", commands[i]->name, commands[i]->summary);
    return g_string_append(out,
                           "\nExample:\n"
                           "  inlinesim run app.afdo --program app.bc --policy llvm:hot-percentile=90\n\n"
                           "`inlinesim COMMAND --help` gives its options and more examples.\n"
                           "Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.\n");
}

/* Prints and frees the text, and gives an exit status. */
static int print(GString *text)
{
    int status = emit(text, NULL);
    g_string_free(text, TRUE);
    return status;
}

static int run_command(int argc, char **argv)
{
    struct nearest nearest = {.typed = argv[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        nearest_offer(&nearest, commands[i]->name);
        if (g_ascii_strcasecmp(argv[0], commands[i]->name))
            continue;
        g_autofree char *title = g_strconcat("inlinesim ", commands[i]->name, NULL);
        argv[0] = title;
        return commands[i]->run(argc, argv);
    }
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");
    struct error err;
    error_format(&err, NULL, 0,
                 "there is no command \"%s\"; the nearest is \"%s\", and --help lists them all", argv[0],
                 nearest.best);
    return fail_usage(&err);
}

int main(int argc, char **argv)
{
    resources_watch();
    argp_err_exit_status = EXIT_BAD_USAGE;
    if (argc < 2) {
        g_autoptr(GString) help = help_text();
        fputs(help->str, stderr);
        return EXIT_BAD_USAGE;
    }
    if (argc > 2 && !strcmp(argv[1], "help"))
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return print(help_text());
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
        return print(g_string_append_c(g_string_new(argp_program_version), '\n'));
    return run_command(argc - 1, argv + 1);
}
