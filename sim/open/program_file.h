/* Tells apart the kinds of file that describe a program. */
#ifndef SIM_OPEN_PROGRAM_FILE_H
#define SIM_OPEN_PROGRAM_FILE_H

#include "callgraph/program/program.h"
#include "callgraph/support/file.h"

enum program_file { PROGRAM_FACTS, PROGRAM_COMMANDS, PROGRAM_IR };

/* Opens it into a zeroed stream, and reads enough to know its kind. It fails for a file of no such kind. */
bool program_file_open(struct file_stream *file, const char *path, enum program_file *kind,
                       struct error *err);

/* Fails if the file is a compilation database, whose commands an import would run. */
bool program_file_runs_nothing(const char *path, struct error *err);

/* Reads facts files, and refuses the rest, which only another process can import. NULL on failure. */
struct program *program_from_facts(const GPtrArray *paths, struct error *err);

#endif
