/* What can be told of an IR file without LLVM. */
#ifndef CALLGRAPH_COMPILER_IR_FILE_H
#define CALLGRAPH_COMPILER_IR_FILE_H

#include "callgraph/support/base.h"

/* The releases of LLVM whose rules are modelled. Any other gets those of the nearest. */
enum { OLDEST_LLVM = 19, NEWEST_LLVM = 23 };

/* What an importer says of a file that another release may be able to read. */
#define IR_UNREADABLE "cannot read this as IR"
#define IR_READER_REMEDY "install libllvm%u, or put that release's clang on the PATH"

/* The release of LLVM in the clang or rustc that wrote this text or bitcode; 0 if it does not say. */
uint32_t ir_file_release(const char *data, size_t size);

bool ir_file_is_rust(const char *data, size_t size);

/* LLVM writes a dump over an earlier one without truncating it. This is the size without the old tail. */
size_t ir_file_length(const char *data, size_t size);

/* The directory that a text's source was compiled in, to be freed; empty if it does not say. */
char *ir_file_directory(const char *data, size_t size);

/* The name of a text's source, as the compile command gave it. To be freed; NULL if it does not say. */
char *ir_file_source(const char *data, size_t size);

/* Whether the sample loader has been over it already, as it has at an LTO link. */
bool ir_file_is_from_link(const char *data, size_t size);

#endif
