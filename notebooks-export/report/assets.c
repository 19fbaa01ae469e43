/* The assembler reads the files, from the repository's root. make/assets.mk says where Chart.js is. */
#include "notebooks-export/report/assets.h"

#define ASSET(name, files)                                                                                   \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n" files ".byte 0\n.popsection")
#define FILE_AT(path) ".incbin \"" path "\"\n"
#define OURS(file) FILE_AT("notebooks-export/assets/" file)

ASSET(asset_page, OURS("report.html"));
ASSET(asset_style, OURS("report.css"));
ASSET(asset_script,
      OURS("common.js") OURS("state.js") OURS("names.js") OURS("terms.js") OURS("answer.js")
          OURS("settings.js") OURS("calls.js") OURS("why.js") OURS("flame.js") OURS("functions.js"));
ASSET(asset_chart, FILE_AT(CHART_JS));
ASSET(asset_notebook, OURS("notebook.py"));
