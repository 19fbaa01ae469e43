#include "lib/sort.h"

int only_in_the_other_program(void)
{
    return (int)count_digits(0, 10) - 1;
}

int main(void)
{
    return only_in_the_other_program();
}
