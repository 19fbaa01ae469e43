# `make test`. TESTS=suite/name picks some tests; patterns are Criterion's.

TEST_OBJECTS = $(filter %_test.o,$(call objects,tests)) $(call objects,tests/support)
# Optimising the tests' own code, and the library once more with them, would take longer than it saves.
ifneq ($(findstring -ffat-lto-objects,$(CFLAGS)),)
$(TEST_OBJECTS) $(BUILD)/unit-tests $(BUILD)/compare-marks: private override CFLAGS += -O1 -fno-lto
endif
$(BUILD)/unit-tests: $(TEST_OBJECTS) $(LIBRARY)
	$(link) -lcriterion

.PHONY: test
test: all $(BUILD)/unit-tests $(BUILD)/compare-marks $(BUILD)/inlinesim.1
	INLINESIM=$(abspath $(BUILD))/inlinesim $(BUILD)/unit-tests $(if $(TESTS),--filter '$(TESTS)')
