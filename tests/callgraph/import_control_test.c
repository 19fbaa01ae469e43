#include "callgraph/compiler/import_control.h"

#include <criterion/criterion.h>

Test(import_control, children_fit_in_the_memory_beside_their_parent)
{
    const uint64_t process = 300 << 20;
    cr_expect_eq(import_children(&(struct import_options){.jobs = 64, .megabytes = 1000}, process), 2);
    cr_expect_eq(import_children(&(struct import_options){.jobs = 64, .megabytes = 1200}, process), 3);
    cr_expect_eq(import_children(&(struct import_options){.jobs = 2, .megabytes = 1200}, process), 2);
    cr_expect_eq(import_children(&(struct import_options){.jobs = 64, .megabytes = 1}, process), 1);
}
