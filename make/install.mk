# `make install`, `make uninstall` and `make deb`. See docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

IMPORTER = $(filter %-import,$(PROGRAMS))
NO_IMPORTER = LLVM 19's headers are missing (llvm-19-dev), so there is no inlinesim-import to read IR and bitcode
INTERNAL_HEADERS = $(wildcard $(foreach top,callgraph inliner sim,$(top)/*.h $(top)/*/*.h))
DATASET_FILES = $(wildcard datasets/*.* datasets/*/*.* datasets/*/*/*.*)
MANUAL_FILES = README.md $(wildcard docs/*.* docs/*/*.* examples/*.* examples/*/*.*)

# $(call install_under,FOLDER,FILES) keeps the files' own folders.
install_under = set -e; for file in $(2); do install -Dm644 "$$file" "$(DESTDIR)$(1)/$$file"; done

SCRIPTS += packaging/completion.bash

.PHONY: install uninstall deb

$(BUILD)/inlinesim.1: packaging/man-page packaging/help-to-man.awk $(BUILD)/inlinesim
	packaging/man-page $(BUILD)/inlinesim >$@

test: $(BUILD)/inlinesim.1

install: all $(LIBRARY) $(BUILD)/inlinesim.1
	$(if $(IMPORTER),,$(warning $(NO_IMPORTER)))
	install -Dm755 -t "$(DESTDIR)$(BINDIR)" $(PROGRAMS)
	install -Dm644 -t "$(DESTDIR)$(LIBDIR)" $(LIBRARY)
	@$(call install_under,$(INCLUDEDIR)/inlinesim/internal,$(INTERNAL_HEADERS))
	install -Dm644 -t "$(DESTDIR)$(INCLUDEDIR)/inlinesim" include/inlinesim/*.h
	@$(call install_under,$(DATADIR)/inlinesim,$(DATASET_FILES))
	@$(call install_under,$(DATADIR)/doc/inlinesim,$(MANUAL_FILES))
	install -Dm644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(BUILD)/inlinesim.1
	install -Dm644 packaging/completion.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/inlinesim"
	@packaging/pkg-config-file $(VERSION) "$(PREFIX)" "$(LIBDIR)" "$(INCLUDEDIR)" $(PACKAGES) | \
	    install -Dm644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/inlinesim.pc"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)"/inlinesim{,-import} "$(DESTDIR)$(LIBDIR)"/{libinlinesim.a,pkgconfig/inlinesim.pc}
	rm -f "$(DESTDIR)$(DATADIR)"/{man/man1/inlinesim.1,bash-completion/completions/inlinesim}
	rm -rf "$(DESTDIR)$(INCLUDEDIR)/inlinesim" "$(DESTDIR)$(DATADIR)"/{,doc/}inlinesim
uninstall: SHELL = bash

DEB_DIR ?= $(BUILD)
DEB_STAGE = $(abspath $(DEB_DIR))/deb-stage

deb: all
	$(if $(IMPORTER),,$(error $(NO_IMPORTER)))
	rm -rf "$(DEB_STAGE)"
	$(MAKE) install PREFIX=/usr DESTDIR="$(DEB_STAGE)/debian/inlinesim"
	packaging/build-deb $(VERSION) "$(DEB_STAGE)" "$(DEB_DIR)"
	rm -rf "$(DEB_STAGE)"
