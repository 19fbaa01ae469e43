/* An array that grows without moving its elements: each block is twice the size of the one before. */
#ifndef CALLGRAPH_CONTAINERS_PILE_H
#define CALLGRAPH_CONTAINERS_PILE_H

#include <glib.h>
#include <stdint.h>

enum { PILE_FIRST_BITS = 6 };

struct pile {
    size_t element_size;
    uint32_t count;
    char *blocks[32];
};

static inline unsigned pile_block(uint32_t index)
{
    return g_bit_storage((index >> PILE_FIRST_BITS) + 1) - 1;
}

static inline void *pile_at(const struct pile *pile, uint32_t index)
{
    unsigned block = pile_block(index);
    return pile->blocks[block] + ((index - (((1U << block) - 1) << PILE_FIRST_BITS)) * pile->element_size);
}

/* The new element is not cleared. */
static inline void *pile_add(struct pile *pile)
{
    unsigned block = pile_block(pile->count);
    if (!pile->blocks[block])
        pile->blocks[block] = g_malloc(pile->element_size << (block + PILE_FIRST_BITS));
    return pile_at(pile, pile->count++);
}

static inline void pile_clear(struct pile *pile)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pile->blocks); i++)
        g_free(pile->blocks[i]);
    *pile = (struct pile){.element_size = pile->element_size};
}

#endif
