# The programs behind bench/builds, bench/estimates, bench/point and bench/preinliner.

$(BUILD)/fit-model: $(call objects,bench/fit) $(LIBRARY)
	$(link)

$(BUILD)/time-moves: $(call objects,bench/moves) $(filter-out %/main.o,$(call objects,bench/fit)) $(LIBRARY)
	$(link)

$(BUILD)/compare-marks: $(call objects,bench/marks) $(LIBRARY)
	$(link)

$(BUILD)/count-instructions: $(BUILD)/obj/bench/measure/count.o $(BUILD)/obj/cli/record/tally_file.o $(LIBRARY) \
    | $(BUILD)/inlinesim-recorder.so
	$(link)

$(BUILD)/time-builds: $(BUILD)/obj/bench/measure/time.o $(LIBRARY)
	$(link)

# Fails if the error of a fit is past its limit. Then fails, with the lines to paste, unless sim/weights.c has what the real builds give.
.PHONY: check-constants
check-constants: $(BUILD)/fit-model
	$< datasets >$(BUILD)/fit.txt
	$< datasets/aarch64 >>$(BUILD)/fit.txt
	grep -E '^(    \.|#define)' $(BUILD)/fit.txt >$(BUILD)/constants.txt
	! grep -vxF -f sim/weights.c -f sim/belief/priors.c -f sim/belief/judge.h -f sim/model.h -f sim/calibration/file.c -f inliner/plan/stack.h $(BUILD)/constants.txt
	scripts/check-weights
