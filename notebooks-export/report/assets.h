/* The files of assets/, and Chart.js, built into the executable. Each ends with a NUL. */
#ifndef NOTEBOOKS_EXPORT_REPORT_ASSETS_H
#define NOTEBOOKS_EXPORT_REPORT_ASSETS_H

extern const char asset_page[], asset_style[], asset_script[], asset_notebook[], asset_suite_notebook[],
    asset_plots[];
extern const char asset_chart[]; /* empty if the build found no Chart.js */

#endif
