# libinlinesim.so. `make library` builds it alone. It links neither GSL, Graphviz nor LLVM.

# Raised when a program that was built against an earlier inlinesim.h would no longer work.
SONAME = libinlinesim.so.0
SHARED_LIBRARY = $(BUILD)/libinlinesim.so

$(call objects,$(LIBRARY_FOLDERS)): PROJECT_FLAGS += -fPIC -fvisibility=hidden
$(call objects,$(LIBRARY_FOLDERS)): make/library.mk

.PHONY: library
all library: $(SHARED_LIBRARY)

# It is never unloaded, since GLib and pthread_atfork() keep pointers into it. A sanitizer's runtime is left
# for the program to bring.
$(BUILD)/$(SONAME): PACKAGES = $(COMMON_PACKAGES)
$(BUILD)/$(SONAME): $(call objects,library) $(LIBRARY) library/exports.map
	$(CC) -shared -fopenmp $(CFLAGS) $(LDFLAGS) $(filter-out %.map,$^) -Wl,--as-needed $(LIBS) -o $@ \
	    -Wl,-soname,$(SONAME),--version-script=library/exports.map,-z,nodelete \
	    $(if $(findstring -fsanitize=,$(CFLAGS)),,-Xlinker --no-undefined)

$(SHARED_LIBRARY): $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@
