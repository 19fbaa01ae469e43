/* The files of templates/, built into the executable. Each ends with a NUL. */
#ifndef NOTEBOOKS_EXPORT_BUILDS_TEMPLATES_H
#define NOTEBOOKS_EXPORT_BUILDS_TEMPLATES_H

extern const char template_cmake[], template_make[], template_clang_wrapper[], template_rustc_wrapper[];
extern const char template_probes_script[], template_no_probes_script[];

/* Fills a template. `placeholders` has each "@NAME@" and then its text, and ends with NULL. To be freed. */
char *template_fill(const char *template, const char *const *placeholders);

#endif
