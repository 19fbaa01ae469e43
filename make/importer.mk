# The importer, which alone uses LLVM. It is linked once with the LLVM of LLVM_CONFIG, and once without any, for
# inlinesim-import-with to run on the library of another release.

IMPORTER_OBJECTS = $(filter-out %/targets.o $(call objects,importer/loader),$(call objects,importer))
$(call compiled,importer): PROJECT_FLAGS += -fPIC -isystem $(LLVM_INCLUDE)

# A static LLVM needs the libraries that it was built with. The loader finds a shared one outside /usr/lib only
# by a run path.
LLVM_LIBRARIES = $(shell $(LLVM_CONFIG) --ldflags --libs) \
    $(if $(filter static,$(shell $(LLVM_CONFIG) --shared-mode)),$(shell $(LLVM_CONFIG) --system-libs) \
        $(if $(findstring -stdlib=libc++,$(shell $(LLVM_CONFIG) --cxxflags)),-lc++,-lstdc++)) \
    $(patsubst %,-Xlinker -rpath=%,$(filter-out /usr/lib%,$(shell $(LLVM_CONFIG) --libdir)))

$(BUILD)/inlinesim-import $(BUILD)/inlinesim-import.so: PACKAGES = $(COMMON_PACKAGES)
$(BUILD)/inlinesim-import: $(IMPORTER_OBJECTS) $(BUILD)/obj/importer/targets.o $(LIBRARY)
	$(link) $(LLVM_LIBRARIES)

$(BUILD)/inlinesim-import.so: $(IMPORTER_OBJECTS) $(BUILD)/obj/importer/loader/targets.o $(LIBRARY)
	$(link) -shared

$(BUILD)/inlinesim-import-with: $(BUILD)/obj/importer/loader/main.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/obj/cli/toolchain/release.o $(BUILD)/tidy/cli/toolchain/release.ok: PROJECT_FLAGS += \
    -DMAIN_LLVM=$(if $(IMPORTER),$(MAIN_LLVM),19)

# The choice is remembered, as `sudo make install` has another PATH. A new choice makes these again.
$(call objects,importer) $(BUILD)/obj/cli/toolchain/release.o: $(BUILD)/obj/llvm-choice
$(BUILD)/obj/llvm-choice: FORCE
	@mkdir -p $(@D) && choice=$$(command -v $(LLVM_CONFIG)); echo "$$choice" | cmp -s - $@ || echo "$$choice" >$@
.PHONY: FORCE
