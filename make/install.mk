# `make install` and `make uninstall`. See docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
# inlinesim finds this from its own place.
PRIVATE_DIR = $(BINDIR)/../lib/inlinesim

DATASET_FILES = $(wildcard datasets/*.md datasets/*.tsv datasets/*/*.gz datasets/*/study.json datasets/*/*.txt datasets/*/*.spec datasets/tiny/* datasets/programs/*)
MANUAL_FILES = README.md CHANGELOG.md $(wildcard docs/*.* docs/*/*.* examples/*.* examples/*/*.*)
MAN_PAGES = $(BUILD)/inlinesim.1 $(patsubst $(BUILD)/%,packaging/%.1,$(IMPORTER) $(DRAWER))

# $(call install_under,FOLDER,FILES) keeps the files' own folders.
install_under = set -e; for file in $(2); do install -Dm644 "$$file" "$(DESTDIR)$(1)/$$file"; done

.PHONY: install uninstall

$(BUILD)/inlinesim.1: packaging/man-page packaging/help-to-man.awk $(BUILD)/inlinesim
	packaging/man-page $(BUILD)/inlinesim >$@

install: all $(MAN_PAGES)
	install -Dm755 -t "$(DESTDIR)$(BINDIR)" $(PROGRAMS)
	install -Dm644 -t "$(DESTDIR)$(PRIVATE_DIR)" $(RECORDER_FILES)
	install -Dm755 -t "$(DESTDIR)$(PRIVATE_DIR)" $(LAUNCHER) $(C_HELPERS) $(IMPORTER_PARTS)
	install -Dm644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libinlinesim.so"
	install -Dm644 -t "$(DESTDIR)$(INCLUDEDIR)/inlinesim" include/inlinesim/*.h
	@$(call install_under,$(DATADIR)/inlinesim,$(DATASET_FILES))
	@$(call install_under,$(DATADIR)/doc/inlinesim,$(MANUAL_FILES))
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(MAN_PAGES)
	install -Dm644 packaging/completion.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/inlinesim"
	@packaging/pkg-config-file $(VERSION) "$(PREFIX)" "$(LIBDIR)" "$(INCLUDEDIR)" | \
	    install -Dm644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/inlinesim.pc"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)"/inlinesim{,-import,-draw} "$(DESTDIR)$(LIBDIR)"/{libinlinesim.so,$(SONAME),pkgconfig/inlinesim.pc}
	rm -f "$(DESTDIR)$(DATADIR)"/{man/man1/inlinesim{,-import,-draw}.1,bash-completion/completions/inlinesim}
	rm -rf "$(DESTDIR)$(PRIVATE_DIR)" "$(DESTDIR)$(INCLUDEDIR)/inlinesim" "$(DESTDIR)$(DATADIR)"/{,doc/}inlinesim
uninstall: SHELL = bash
