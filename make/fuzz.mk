# libFuzzer targets, one for each tests/fuzz/NAME_fuzzer.c. They need clang.

FUZZERS = $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzzer.c))
$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/checks.o $(LIBRARY)
	$(link) -fsanitize=fuzzer

.PHONY: fuzz-seeds fuzzers

# Runs each target on its seeds alone. That needs no coverage, so ./check does it with the objects of its tests.
fuzz-seeds: all $(FUZZERS)
	tests/fuzz/run $(BUILD)/inlinesim $(BUILD) 0

# The same targets with coverage, for bench/fuzz.
FUZZ_BUILD = build/fuzz
FUZZ_CFLAGS = -O1 -g -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
fuzzers:
	$(MAKE) CC=clang-19 BUILD=$(FUZZ_BUILD) CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS:$(BUILD)/%=$(FUZZ_BUILD)/%)
