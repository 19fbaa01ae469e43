#ifndef CALLGRAPH_TEXT_SIZE_H
#define CALLGRAPH_TEXT_SIZE_H

#include "callgraph/support/error.h"

/* The bytes of an ELF file's .text, with .text.hot, .text.unlikely and the like. */
bool elf_text_size(const char *path, uint64_t *bytes, struct error *err);

#endif
