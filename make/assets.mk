# The report's page, Chart.js, the notebook's cells and the templates of build files are built into the executable.

CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js
ASSETS = notebooks-export/assets

# A copy, which is empty without Chart.js. Dates cannot show when it is installed, as dpkg keeps a file's own.
CHART_COPY = $(BUILD)/obj/chart.js
CHART_SOURCE = $(or $(wildcard $(CHART_JS)),/dev/null)
.PHONY: always
$(CHART_COPY): always
	@mkdir -p $(@D) && { cmp -s $(CHART_SOURCE) $@ || cat $(CHART_SOURCE) >$@; }

$(call compiled,notebooks-export/report): PROJECT_FLAGS += -DCHART_JS='"$(CHART_COPY)"'
$(BUILD)/obj/notebooks-export/report/assets.o: $(wildcard $(ASSETS)/*) $(CHART_COPY)
$(BUILD)/obj/notebooks-export/builds/templates.o: $(wildcard notebooks-export/builds/templates/*)
# An archive's index lacks what an LTO object defines in assembly.
$(BUILD)/obj/notebooks-export/report/assets.o $(BUILD)/obj/notebooks-export/builds/templates.o: override CFLAGS += -fno-lto
