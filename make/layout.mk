# libdw tells `inlinesim layout` which source file each function of a binary was compiled from.
LIBS += -ldw
PACKAGES += libdw
