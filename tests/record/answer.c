/*
 * answer ROUNDS right|wrong|status [PATH]: prints a number, or writes it to PATH.out by way of a rename. The
 * wrong answer depends on what was inlined, and `status` gives that as its status. With 0 rounds, it reads
 * their number.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define MIX(x, n) ((x) % (n) ? (x) : ((x) * (n)) + ((x) >> 3))

unsigned step(unsigned x, unsigned k)
{
    x = MIX(x, 3), x = MIX(x, 5), x = MIX(x, 7), x = MIX(x, 11), x = MIX(x, 13), x = MIX(x, 17);
    x = MIX(x, 19), x = MIX(x, 23), x = MIX(x, 29), x = MIX(x, 31), x = MIX(x, 37), x = MIX(x, 41);
    return x + (unsigned)__builtin_constant_p(k);
}

int main(int argc, char **argv)
{
    char line[PATH_MAX], path[PATH_MAX];
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    if (argc < 3 || (!rounds && !fgets(line, sizeof line, stdin)))
        return 1;
    rounds = rounds ? rounds : strtol(line, NULL, 10);
    unsigned sum = 1;
    for (unsigned i = 0; i < rounds; i++)
        sum = step(step(step(sum + i, 1) ^ i, 2) - i, 3);
    if (*argv[2] == 's')
        return puts("done") < 0 ? 1 : (int)(sum % 61);
    sum = *argv[2] == 'w' ? sum : sum != 0;
    if (argc == 3)
        return printf("%s: %u\n", argv[0], sum) < 0;
    snprintf(line, sizeof line, "%s.part", argv[3]);
    snprintf(path, sizeof path, "%s.out", argv[3]);
    FILE *file = fopen(line, "w");
    if (!file)
        return 1;
    fprintf(file, "%u\n", sum);
    return fclose(file) || rename(line, path);
}
