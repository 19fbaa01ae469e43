/* Builds files into the executable. The assembler reads them, from the repository's root. */
#ifndef NOTEBOOKS_EXPORT_EMBED_H
#define NOTEBOOKS_EXPORT_EMBED_H

/* Defines `const char name[]`: the text of each FILE_AT() in `files`, and a NUL. */
#define EMBED(name, files)                                                                                   \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" files                  \
            ".byte 0\n.popsection")
#define FILE_AT(path) ".incbin \"" path "\"\n"

#endif
