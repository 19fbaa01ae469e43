# Written by inlinesim. Use: make -f Makefile -f path/to/inlinesim.mk, or include it in a Makefile.
ifeq ($(filter extra-prereqs,$(.FEATURES)),)
$(error inlinesim.mk needs GNU make 4.3 or later)
endif

# This file is the last in MAKEFILE_LIST, which does not quote spaces.
export inlinesim_folder := $(shell file='$(subst ','\'',$(MAKEFILE_LIST))'; \
    until [ -f "$$file" ] || [ "$$file" = "$$rest" ]; do rest=$$file; file=$$(printf %s "$$file" | cut -d ' ' -f 2-); done; \
    CDPATH= cd -- "$$(dirname -- "$$file")" && pwd)
# For the shell. Backslashes, unlike quotes, survive a recipe that passes on CC='$(CC)'.
export inlinesim_escaped := $(shell printf %s '$(subst ','\'',$(inlinesim_folder))' | LC_ALL=C sed 's/[^[:alnum:]/._-]/\\&/g')

# make goes by dates, so the plan must be newer than any object that was made without it. This file has the last plan
# that was used here, and the date of its last compile.
export inlinesim_last_use := $(CURDIR)/.inlinesim/plan
inlinesim_stale := $(shell exec 2>/dev/null; stamp=$(inlinesim_escaped)/inlinesim-plan.h; \
    mkdir -p .inlinesim/bin && echo '*' >.inlinesim/.gitignore; \
    newer() { find . -name '*.o' -newer "$$1" | grep -m 1 .; }; \
    if cmp -s "$$stamp" .inlinesim/plan && ! newer .inlinesim/plan >/dev/null; then :; \
    elif touch -c "$$stamp" || ! newer "$$stamp"; then cat "$$stamp" >.inlinesim/plan; fi)
ifneq ($(inlinesim_stale),)
$(error $(inlinesim_stale) was made without this plan, whose folder is read-only; first run make clean without it)
endif

# A recipe may name the compiler itself, so scripts of those names go first on the PATH, as when the build was recorded.
ifndef inlinesim_bin
export inlinesim_bin := $(CURDIR)/.inlinesim/bin
export PATH := $(inlinesim_bin):$(PATH)
$(shell exec 2>/dev/null; cd .inlinesim/bin && for name in @NAMES@; do \
    printf '\043!/bin/sh\nexec $${inlinesim_folder:+sh "$$inlinesim_folder/inlinesim-cc"} %s "$$@"\n' $$name >$$name && \
    chmod +x $$name; done)
endif

# This make, and each that it starts, reads these lines.
define inlinesim_lines
inlinesim_default_CC =@CC@
inlinesim_default_CXX =@CXX@
# A prerequisite is a shell pattern, and a pattern rule would replace its "%".
inlinesim_stamp := $(subst %,?,$(subst [,[[],$(subst $() ,\ ,$(inlinesim_folder))))/inlinesim-plan.h

# The plan goes in CC and CXX, which even a Makefile with fixed CFLAGS uses, and in the usual copies of them.
inlinesim_wrapper := sh $(inlinesim_escaped)/inlinesim-cc
inlinesim_copies = $(foreach name,LD CCLD CXXLD LINK LINKER COMPILE COMPILER, \
    $(if $(findstring clang,$(firstword $(value $(name)))),$(name)))
inlinesim_command = $(if $(filter default undefined,$(origin $(1))),$(inlinesim_default_$(1)),$(value $(1)))
inlinesim_wrap = $(if $(findstring /inlinesim-cc ,$($(1))),,$(eval override $(1) $(if $(filter simple,$(flavor $(1))), \
    := $$(inlinesim_wrapper) $$($(1)),= $$(inlinesim_wrapper) $(call inlinesim_command,$(1)))))

# make leaves .EXTRA_PREREQS out for a target that has variables of its own, so older objects are named one by one.
inlinesim_older = $(shell find . -name '*.o' ! -newer $(inlinesim_escaped)/inlinesim-plan.h 2>/dev/null | grep -x '[[:alnum:]/._+-]*')

define inlinesim_last_lines
inlinesim_last_lines :=
$(foreach name,CC CXX $(inlinesim_copies),$(call inlinesim_wrap,$(name)))
$(inlinesim_older): .EXTRA_PREREQS += $(inlinesim_stamp)
# A suffix rule may have no prerequisite, and Autoconf need not run again.
$(foreach from,$(SUFFIXES) .cxx .c++ .f90,$(addprefix $(from),$(SUFFIXES) .lo .obj)): .EXTRA_PREREQS :=
ifdef am__cd
Makefile $(srcdir)/Makefile.in $(top_srcdir)/configure $(ACLOCAL_M4) $(top_builddir)/config.status: .EXTRA_PREREQS :=
# libtool links a library with the compiler that it was configured with, and lets the shell read the flags once more.
ifdef LIBTOOL
inlinesim_for_libtool = $(if $(filter %.la,$@),-Xcompiler --config=\'$(inlinesim_escaped)/inlinesim-link.cfg\')
override CCLD += $(inlinesim_for_libtool)
override CXXLD += $(inlinesim_for_libtool)
endif
endif
endef

# make expands these two once it has read every Makefile, and only then are the compilers known. A Makefile may set either.
$(eval GNUMAKEFLAGS = $(value GNUMAKEFLAGS) $$(eval $$(value inlinesim_last_lines)))
.EXTRA_PREREQS += $(eval $(value inlinesim_last_lines)) $(inlinesim_stamp)
endef
$(eval $(value inlinesim_lines))

# Each make expands MAKEFILES as it starts. A file's name there could hold no space, and would come first in
# MAKEFILE_LIST, where many a Makefile looks for its own.
export inlinesim_inherited := $(value inlinesim_lines)
ifeq ($(findstring inlinesim_inherited,$(value MAKEFILES)),)
export MAKEFILES := $(MAKEFILES) $$(eval $$(value inlinesim_inherited))
endif
