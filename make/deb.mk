# `make deb`. The package is always whole, so it needs all that the plain build can do without.

DEB_DIR ?= $(BUILD)
DEB_STAGE = $(abspath $(DEB_DIR))/deb-stage

.PHONY: deb
deb: all
	$(if $(strip $(LEFT_OUT)),$(error The package needs the parts that were left out))
	rm -rf "$(DEB_STAGE)"
	$(MAKE) install PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
	    DESTDIR="$(DEB_STAGE)/debian/inlinesim"
	packaging/build-deb $(VERSION) "$(DEB_STAGE)" "$(DEB_DIR)" "$(CHART_JS)"
	rm -rf "$(DEB_STAGE)"
