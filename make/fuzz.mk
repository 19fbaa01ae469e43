# libFuzzer targets, one for each tests/fuzz/NAME_fuzzer.c. `make fuzzers` builds them; bench/fuzz runs them.
FUZZ_BUILD = build/fuzz
FUZZ_CFLAGS = -O1 -g -fno-omit-frame-pointer -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZERS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*_fuzzer.c))

.PHONY: fuzzers
fuzzers:
	$(MAKE) CC=clang-19 BUILD=$(FUZZ_BUILD) CFLAGS='$(FUZZ_CFLAGS)' $(addprefix $(FUZZ_BUILD)/,$(FUZZERS))

$(addprefix $(BUILD)/,$(FUZZERS)): $(BUILD)/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/checks.o $(LIBRARY)
	$(link) -fsanitize=fuzzer
