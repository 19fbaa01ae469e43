#include "recorder/machine.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>

static bool is_prefix(unsigned char byte)
{
    return (byte & 0xf0) == 0x40 || (byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf2\xf3", byte));
}

static enum block_exit classify_x86(const unsigned char *code)
{
    bool repeated = false;
    for (; is_prefix(*code); code++)
        repeated |= *code == 0xf2 || *code == 0xf3;
    if (*code == 0xe8 || (*code == 0xff && (code[1] >> 3 & 7) == 2))
        return EXIT_CALL;
    if (*code == 0xc3 || *code == 0xc2)
        return EXIT_RETURN;
    return repeated && *code >= 0xa4 && *code <= 0xaf ? EXIT_REPEAT : EXIT_JUMP;
}

/* `blr` and `ret` each have a second encoding, with pointer authentication. */
static enum block_exit classify_aarch64(const unsigned char *code)
{
    uint32_t word = 0;
    memcpy(&word, code, sizeof word);
    bool bl = (word & 0xfc000000) == 0x94000000;
    bool blr = (word & 0xfffffc1f) == 0xd63f0000 || (word & 0xfefff800) == 0xd63f0800;
    bool ret = (word & 0xfffffc1f) == 0xd65f0000 || (word & 0xfffffbff) == 0xd65f0bff;
    if (bl || blr)
        return EXIT_CALL;
    return ret ? EXIT_RETURN : EXIT_JUMP;
}

const struct machine *machine_find(uint16_t number)
{
    static const struct machine x86 = {classify_x86, .mmap = 9, .execve = 59, .sigaction = 13,
                                       .sigreturn = 15};
    static const struct machine aarch64 = {classify_aarch64, .mmap = 222, .execve = 221, .sigaction = 134,
                                           .sigreturn = 139};
    if (number == EM_X86_64)
        return &x86;
    return number == EM_AARCH64 ? &aarch64 : NULL;
}
