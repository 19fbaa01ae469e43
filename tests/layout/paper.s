# Two functions with a block address map, small enough to lay out on paper. They are never run.
#
#   diamond, entered 1000 times           spin, entered 100 times
#   id  bytes  runs  leads to             id  bytes  runs  leads to
#    0     12  1000  1 (3/4), 2 (1/4)      0      3   100  1
#    1     20   750  3                     1      6   200  1 (1/2), 2 (1/2)
#    3     10  1000  4, 5 (never)          2      1   100
#    4      5  1000
#    2      8   250  3
#    5     30     0
        .text
        .globl diamond, rhombus, spin
        .type diamond, @function
        .type rhombus, @function
        .type spin, @function
diamond:
rhombus:
        .skip 10, 0x90
        je .Ld2
        .skip 20, 0x90
.Ld3:   .skip 8, 0x90
        je .Ld5
        .skip 4, 0x90
        ret
.Ld2:   .skip 6, 0x90
        jmp .Ld3
.Ld5:   .skip 29, 0x90
        ret

        .p2align 4
spin:   .skip 3, 0x90
.Ls1:   .skip 4, 0x90
        jne .Ls1
        ret

        .set RETURNS, 1
        .set FALLS, 8
        .set QUARTER, 0x20000000
        .section .llvm_bb_addr_map, "o", @llvm_bb_addr_map, .text
        .byte 2, 7
        .quad diamond
        .uleb128 6
        # id, padding, bytes, flags
        .uleb128 0, 0, 12, FALLS
        .uleb128 1, 0, 20, FALLS
        .uleb128 3, 0, 10, FALLS
        .uleb128 4, 0, 5, RETURNS
        .uleb128 2, 0, 8, 0
        .uleb128 5, 0, 30, RETURNS
        .uleb128 1000
        # frequency, successors, and each one's id and probability
        .uleb128 8, 2, 1, 3 * QUARTER, 2, QUARTER
        .uleb128 6, 1, 3, 4 * QUARTER
        .uleb128 8, 2, 4, 4 * QUARTER, 5, 0
        .uleb128 8, 0
        .uleb128 2, 1, 3, 4 * QUARTER
        .uleb128 0, 0

        .byte 2, 7
        .quad spin
        .uleb128 3
        .uleb128 0, 0, 3, FALLS
        .uleb128 1, 0, 6, FALLS
        .uleb128 2, 0, 1, RETURNS
        .uleb128 100
        .uleb128 8, 1, 1, 4 * QUARTER
        .uleb128 16, 2, 1, 2 * QUARTER, 2, 2 * QUARTER
        .uleb128 8, 0
