# `make lint` and `make format`.

# The programs under datasets/ are inputs that wrap other people's libraries, and are not ours to lint.
C_FILES = $(shell find . -name '*.[ch]' -not -path './build/*' -not -path './datasets/programs/*' -printf '%P\n')
PYTHON_FILES = $(shell find . -name '*.py' -not -path './build/*' -printf '%P\n')
SCRIPTS = packaging/completion.bash \
    $(shell grep -rlIE '^\#!.*(bash|/sh)' . --exclude='*.md' --exclude-dir=build --exclude-dir=.git)

.PHONY: lint lint-layout lint-style lint-types format
lint: lint-layout lint-style lint-types $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint-layout:
	scripts/check-includes
	scripts/check-folders

# The cells of the worked study, for Python's linters.
$(BUILD)/study.py: examples/study.ipynb
	@mkdir -p $(@D) && jq -r '[.cells[] | select(.cell_type == "code") | .source | add] | join("\n\n\n")' $< >$@

lint-style: $(BUILD)/study.py
	clang-format-19 --dry-run --Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)
	/usr/bin/python3 -m flake8 --max-line-length 110 $(PYTHON_FILES) $<

lint-types: $(BUILD)/study.py
	tsc -p $(ASSETS)
	/usr/bin/python3 -m mypy --ignore-missing-imports --disallow-untyped-defs --cache-dir $(BUILD)/mypy \
	    $(wildcard $(ASSETS)/*.py) $<
	/usr/bin/python3 -m mypy --ignore-missing-imports --strict --cache-dir $(BUILD)/mypy python/inlinesim python/backend

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	clang-tidy-19 --quiet $< -- $(PROJECT_FLAGS)
	@mkdir -p $(@D) && touch $@

format:
	clang-format-19 -i $(C_FILES)
