# The report's page and the notebook's cells are built into the executable, and `make lint` checks their types.

CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
ASSETS = notebooks-export/assets

$(BUILD)/obj/notebooks-export/report/assets.o $(BUILD)/tidy/notebooks-export/report/assets.ok: \
    PROJECT_FLAGS += -DCHART_JS='"$(CHART_JS)"'
$(BUILD)/obj/notebooks-export/report/assets.o: $(wildcard $(ASSETS)/*) $(CHART_JS)

$(CHART_JS):
	$(error $@ is missing; install libjs-chart.js, or set CHART_JS to a chart.min.js of version 3)

.PHONY: lint-types
lint: lint-types
lint-types:
	tsc -p $(ASSETS)
	/usr/bin/python3 -m mypy --ignore-missing-imports --disallow-untyped-defs --cache-dir $(BUILD)/mypy \
	    $(ASSETS)/notebook.py $(wildcard tests/report/*.py)
