#include "callgraph/support/name_sort.h"

#include <string.h>

enum { FEW_KEYS = 64 };

static int number_order(const void *a, const void *b)
{
    return COMPARE(((const struct sort_key *)a)->number, ((const struct sort_key *)b)->number);
}

/* A radix sort, from the lowest byte, that passes over the bytes in which all keys agree. */
void sort_by_number(struct sort_key *keys, uint32_t count)
{
    if (count < FEW_KEYS) {
        qsort(keys, count, sizeof *keys, number_order);
        return;
    }
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++)
        varying |= keys[i].number ^ keys[0].number;
    g_autofree struct sort_key *spare = g_new(struct sort_key, count);
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(varying >> shift))
            continue;
        uint32_t starts[256 + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(uint8_t)(keys[i].number >> shift) + 1]++;
        for (unsigned byte = 1; byte < 256; byte++)
            starts[byte] += starts[byte - 1];
        for (uint32_t i = 0; i < count; i++)
            spare[starts[(uint8_t)(keys[i].number >> shift)]++] = keys[i];
        memcpy(keys, spare, count * sizeof *keys);
    }
}

/* Eight bytes of the text as a number that sorts as they do, with zeros past its end. */
static uint64_t word_at(const struct sort_key *key, uint32_t at)
{
    uint64_t word = 0;
    if (at + sizeof word <= key->length)
        memcpy(&word, key->text + at, sizeof word);
    else if (at < key->length)
        memcpy(&word, key->text + at, key->length - at);
    return GUINT64_FROM_BE(word);
}

/* Keys whose texts agree in their first `known` bytes. */
struct group {
    struct span keys;
    uint32_t known;
};
DEFINE_ARRAY(GroupArray, struct group);

static uint32_t common_prefix(const struct sort_key *keys, uint32_t count, uint32_t known)
{
    uint32_t common = keys[0].length;
    for (uint32_t i = 1; i < count && common > known; i++) {
        common = MIN(common, keys[i].length);
        if (common <= known || !memcmp(keys[0].text + known, keys[i].text + known, common - known))
            continue;
        for (common = known; keys[0].text[common] == keys[i].text[common];)
            common++;
    }
    return MAX(common, known);
}

/* A most-significant-digit radix sort, in which a digit is the eight bytes after a group's common prefix. */
void sort_by_text(struct sort_key *keys, uint32_t count)
{
    g_autoptr(GroupArray) pending = array_new(GroupArray);
    if (count > 1)
        array_push(pending, (struct group){{0, count}, 0});
    while (pending->len) {
        struct group group = array_pop(pending);
        uint32_t first = group.keys.first, end = span_end(group.keys);
        uint32_t at = common_prefix(&keys[first], group.keys.count, group.known);
        for (uint32_t i = first; i < end; i++)
            keys[i].number = word_at(&keys[i], at);
        sort_by_number(&keys[first], group.keys.count);
        for (uint32_t next = first; first < end; first = next) {
            while (next < end && keys[next].number == keys[first].number)
                next++;
            /* A last byte of zero means that the texts have ended. */
            if (next - first > 1 && (uint8_t)keys[first].number)
                array_push(pending, (struct group){{first, next - first}, at + 8});
        }
    }
}
