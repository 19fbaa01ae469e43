noinst_LIBRARIES = libsort.a
libsort_a_SOURCES = sort.c numbers.c
