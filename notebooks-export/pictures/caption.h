/* The title and the legend under a picture. */
#ifndef NOTEBOOKS_EXPORT_PICTURES_CAPTION_H
#define NOTEBOOKS_EXPORT_PICTURES_CAPTION_H

#include "inliner/setting.h"
#include "notebooks-export/pictures/picture.h"

struct picture_style {
    const char *program; /* the program's name, without a folder */
    bool raw_names, title, legend;
};

/* A spec without the folders of its paths, as pictures get published. To be freed. */
char *caption_spec(const struct setting *setting);

/* Appends lines of plain text to HTML, broken at spaces and commas to suit a page. */
void caption_append(GString *html, const char *text);

/*
 * Sets the picture's label to the parts that the style asks for. Each is HTML, whose lines end in
 * CAPTION_BREAK.
 */
void caption_set(struct picture *picture, const struct picture_style *style, const char *title,
                 const char *legend);

#define CAPTION_BREAK "<br align=\"left\"/>"

#endif
