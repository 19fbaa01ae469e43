# The programs behind bench/estimates, bench/tuning/constants, bench/point and bench/preinliner.

$(BUILD)/fit-model: $(call objects,bench/fit) $(LIBRARY)
	$(link)

$(BUILD)/fit-tuner: $(call objects,bench/tuning) $(filter-out %/main.o,$(call objects,bench/fit)) $(LIBRARY)
	$(link)

$(BUILD)/time-moves: $(call objects,bench/moves) $(filter-out %/main.o,$(call objects,bench/fit)) $(LIBRARY)
	$(link)

$(BUILD)/compare-marks: $(call objects,bench/marks) $(LIBRARY)
	$(link)

# Fails, with the lines to paste, unless sim/model.c has the constants that the table of real builds gives.
.PHONY: check-constants
check-constants: $(BUILD)/fit-model
	$< datasets >$(BUILD)/fit.txt
	$< datasets/aarch64 >>$(BUILD)/fit.txt
	! grep -E '^(    \.|#define)' $(BUILD)/fit.txt | grep -vxF -f sim/model.c -f inliner/plan/stack.h
