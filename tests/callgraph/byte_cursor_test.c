#include "callgraph/support/byte_cursor.h"

#include <criterion/criterion.h>

#define OVER(text) cursor_over((const uint8_t *)(text), sizeof(text) - 1)

Test(byte_cursor, reads_numbers_of_every_length)
{
    struct byte_cursor in = OVER("\x7f\xe5\x8e\x26\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x34\x12");
    cr_expect_eq(cursor_uleb128(&in), 127);
    cr_expect_eq(cursor_uleb128(&in), 624485);
    cr_expect_eq(cursor_uleb128(&in), UINT64_MAX);
    cr_expect_eq(cursor_fixed(&in, 2), 0x1234);
    cr_expect(!in.fault && !cursor_left(&in));
}

Test(byte_cursor, keeps_the_first_fault_and_then_gives_zero)
{
    struct byte_cursor in = OVER("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02\x05");
    cr_expect_eq(cursor_uleb128(&in), 0);
    cr_expect_eq(cursor_fixed(&in, 1), 0);
    cr_expect_str_eq(in.fault, "a number overflows 64 bits");
    cr_expect_eq(in.fault_offset, 10);

    in = OVER("\x80");
    cr_expect_eq(cursor_uleb128(&in), 0);
    cr_expect_str_eq(in.fault, CURSOR_CUT_SHORT);
}
