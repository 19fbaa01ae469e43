/* The files of assets/, and Chart.js, built into the executable. Each ends with a NUL. */
#ifndef EXPORT_ASSETS_H
#define EXPORT_ASSETS_H

extern const char asset_page[], asset_style[], asset_script[], asset_chart[], asset_notebook[];

#endif
