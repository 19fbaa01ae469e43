/* The options that many commands have, --format, --top, --jobs and --output, and the parsing of a command. */
#ifndef CLI_ARGUMENTS_OPTIONS_H
#define CLI_ARGUMENTS_OPTIONS_H

#include "cli/cli.h"

struct inputs;

DEFINE_ARRAY(ArgpOptionArray, struct argp_option);

struct common_options {
    /* The command sets these, to say which options it has. */
    unsigned formats;        /* bits of enum format, the lowest being the default; 0 for no --format */
    const char *format_help; /* if a list of the formats does not say enough */
    const char *top_help;    /* NULL for no --top */
    unsigned most_top;       /* 0 for no limit */
    const char *output_help; /* if -o names more than the file for the result */
    bool has_jobs;           /* whether it has --jobs, which the shared inputs imply */
    unsigned most_policies;  /* 0 means one. */
    bool takes_suite;
    bool has_means; /* whether it has --means */
    bool no_output;
    bool output_is_folder; /* The command then checks the files that it will put there. */

    /* What the user gave. */
    enum format format;
    unsigned top;       /* The command sets the default. */
    unsigned jobs;      /* 0 for one thread on each processor */
    const char *output; /* NULL or "-" for standard output */
    bool means;
};

/*
 * Parses a command line: `parser` gets `arguments` as its input, and the shared options go to `common` and,
 * unless it is NULL, to a zeroed `inputs`. Bad usage ends the program, and so does an -o that is an input or
 * cannot be written.
 */
void parse_command(const struct argp *parser, int argc, char **argv, void *arguments,
                   struct common_options *common, struct inputs *inputs);

/* Ends the program if a file that it will write is an input, or cannot be written. NULL and "-" pass. */
void require_output(const char *path);

#endif
