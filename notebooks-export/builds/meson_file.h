/* The native file that makes Meson build a result. */
#ifndef NOTEBOOKS_EXPORT_BUILDS_MESON_FILE_H
#define NOTEBOOKS_EXPORT_BUILDS_MESON_FILE_H

#define MESON_FILE "inlinesim.ini"
#define CLANG_WRAPPER "inlinesim-cc"

/* The compilers are lists of words. `archiver` may be NULL. To be freed. */
char *meson_file(char *const *cc, char *const *cxx, const char *archiver);

#endif
