SUBDIRS = lib
bin_PROGRAMS = main other
LDADD = lib/libsort.a
