# The program behind bench/estimates.
$(BUILD)/fit-model: $(call objects,bench/fit) $(LIBRARY)
	$(link)
