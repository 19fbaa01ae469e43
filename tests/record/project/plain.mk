# Like many, it ignores the flags in the environment, knows no headers, and strips.
CFLAGS = -O2 $(LTO)
all: main other
main other: %: %.o lib/sort.o lib/numbers.o
	$(CC) $(CFLAGS) -s $^ -o $@
