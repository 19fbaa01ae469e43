# The pre-inliner reads the profiled binary's debug information.
LIBS += $(shell pkg-config --libs libdw)

# The program behind bench/preinliner, which a test runs too.
$(BUILD)/compare-marks: $(call objects,bench/marks) $(LIBRARY)
	$(link)
test: $(BUILD)/compare-marks
