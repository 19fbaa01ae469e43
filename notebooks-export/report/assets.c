/* make/assets.mk says where Chart.js is. */
#include "notebooks-export/report/assets.h"

#include "notebooks-export/embed.h"

#define OURS(file) FILE_AT("notebooks-export/assets/" file)

EMBED(asset_page, OURS("report.html"));
EMBED(asset_style, OURS("report.css"));
EMBED(asset_script,
      OURS("common.js") OURS("state.js") OURS("names.js") OURS("terms.js") OURS("answer.js")
          OURS("settings.js") OURS("calls.js") OURS("why.js") OURS("flame.js") OURS("functions.js"));
EMBED(asset_chart, FILE_AT(CHART_JS));
EMBED(asset_notebook, OURS("notebook.py"));
EMBED(asset_suite_notebook, OURS("suite_notebook.py"));
EMBED(asset_plots, OURS("plots.py"));
