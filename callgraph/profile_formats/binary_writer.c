/* Writes LLVM's extensible binary sample profile, as LLVM 19 reads it. */
#include "callgraph/profile/summary_builder.h"
#include "callgraph/profile_formats/binary_format.h"
#include "callgraph/profile_formats/writer.h"
#include "callgraph/support/byte_cursor.h"

#include <string.h>
#include <zlib.h>

struct writer {
    const struct profile *profile;
    GString *out;      /* the current section */
    Uint32Array *tops; /* in name order, which is that of the context table */
    uint64_t *offsets; /* of each of them in the profile section */
    bool hashed, has_attributes;
};

static void put_fixed(GString *out, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    g_string_append_len(out, (const char *)&value, sizeof value);
}

static void put_string(GString *out, const char *text)
{
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void put_location(GString *out, uint64_t location)
{
    put_uleb128(out, location_offset(location));
    put_uleb128(out, location_discriminator(location));
}

static const struct context *top_context(const struct writer *writer, guint index)
{
    return &writer->profile->contexts[writer->tops->at[index]];
}

static void put_top_id(const struct writer *writer, guint index)
{
    put_uleb128(writer->out, writer->profile->context_sensitive ? index : top_context(writer, index)->name);
}

/* Each of the section writers gives the flags of its type. */
static uint32_t write_summary(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    struct summary summary = summary_compute(profile, true);
    const uint64_t figures[] = {summary.total,  summary.max_count, summary.max_function_count,
                                summary.counts, summary.functions, summary.entry_count};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        put_uleb128(writer->out, figures[i]);
    for (uint32_t i = 0; i < summary.entry_count; i++) {
        put_uleb128(writer->out, summary.entries[i].cutoff);
        put_uleb128(writer->out, summary.entries[i].min_count);
        put_uleb128(writer->out, summary.entries[i].counts);
    }
    return (profile->partial ? SUMMARY_PARTIAL : 0U) |
           (profile->context_sensitive ? SUMMARY_CONTEXT_SENSITIVE : 0U) |
           (profile->fs_discriminators ? SUMMARY_FS_DISCRIMINATORS : 0U) |
           (profile->preinlined ? SUMMARY_PREINLINED : 0U);
}

static uint32_t write_names(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    /*
     * Unlike llvm-profdata 19, this keeps NAMES_UNIQUE when names are hashed. Without it, the compiler would
     * find no function that has a unique suffix.
     */
    bool unique = profile->hashed_names && profile->unique_names;
    put_uleb128(writer->out, profile->name_count);
    for (uint32_t i = 0; i < profile->name_count; i++) {
        unique |= strstr(profile->names[i].text, ".__uniq.") != NULL;
        if (writer->hashed)
            put_fixed(writer->out, profile->names[i].guid);
        else
            put_string(writer->out, profile->names[i].text);
    }
    return (writer->hashed ? NAMES_HASHED | NAMES_FIXED_LENGTH : 0U) | (unique ? NAMES_UNIQUE : 0U);
}

static uint32_t write_contexts(struct writer *writer)
{
    const struct context *contexts = writer->profile->contexts;
    guint count = writer->profile->context_sensitive ? writer->tops->len : 0;
    g_autoptr(Uint32Array) frames = array_new(Uint32Array);
    put_uleb128(writer->out, count);
    for (guint i = 0; i < count; i++) {
        for (uint32_t id = writer->tops->at[i]; id != ROOT_CONTEXT; id = contexts[id].parent)
            array_push(frames, id);
        put_uleb128(writer->out, frames->len);
        while (frames->len) {
            put_uleb128(writer->out, contexts[array_pop(frames)].name);
            put_location(writer->out, frames->len ? contexts[frames->at[frames->len - 1]].location : 0);
        }
    }
    return 0;
}

/* The context after this one in a depth-first walk of `top`'s inlinees, or NULL. */
static const struct context *next_inlinee(const struct profile *profile, const struct context *top,
                                          const struct context *context)
{
    if (context->children.count && !profile->context_sensitive)
        return &profile->contexts[context->children.first];
    for (; context != top; context = &profile->contexts[context->parent])
        if (context + 1 < &profile->contexts[span_end(profile->contexts[context->parent].children)])
            return context + 1;
    return NULL;
}

static void put_tree(struct writer *writer, guint index,
                     void (*put_one)(struct writer *, const struct context *))
{
    const struct context *top = top_context(writer, index);
    put_top_id(writer, index);
    put_one(writer, top);
    for (const struct context *inlinee = top; (inlinee = next_inlinee(writer->profile, top, inlinee));) {
        put_location(writer->out, inlinee->location);
        put_uleb128(writer->out, inlinee->name);
        put_one(writer, inlinee);
    }
}

static void put_body(struct writer *writer, const struct context *context)
{
    const struct profile *profile = writer->profile;
    put_uleb128(writer->out, context->total);
    put_uleb128(writer->out, context->records.count);
    for (uint32_t r = context->records.first; r < span_end(context->records); r++) {
        const struct record *record = &profile->records[r];
        put_location(writer->out, record->location);
        put_uleb128(writer->out, record->count);
        put_uleb128(writer->out, record->targets.count);
        for (uint32_t t = record->targets.first; t < span_end(record->targets); t++) {
            put_uleb128(writer->out, profile->targets[t].name);
            put_uleb128(writer->out, profile->targets[t].count);
        }
    }
    put_uleb128(writer->out, profile->context_sensitive ? 0 : context->children.count);
}

static uint32_t write_profiles(struct writer *writer)
{
    for (guint i = 0; i < writer->tops->len; i++) {
        writer->offsets[i] = writer->out->len;
        put_uleb128(writer->out, top_context(writer, i)->head);
        put_tree(writer, i, put_body);
    }
    return 0;
}

static uint32_t write_offsets(struct writer *writer)
{
    put_uleb128(writer->out, writer->tops->len);
    for (guint i = 0; i < writer->tops->len; i++) {
        put_top_id(writer, i);
        put_uleb128(writer->out, writer->offsets[i]);
    }
    return writer->profile->context_sensitive ? OFFSETS_ORDERED : 0;
}

static uint32_t write_symbols(struct writer *writer)
{
    if (!writer->profile->symbols)
        return 0;
    g_autoptr(GList) symbols =
        g_list_sort_with_data(g_hash_table_get_keys(writer->profile->symbols), compare_text_keys, NULL);
    for (const GList *each = symbols; each; each = each->next)
        put_string(writer->out, each->data);
    return 0;
}

static void put_metadata(struct writer *writer, const struct context *context)
{
    if (writer->profile->probe_based)
        put_uleb128(writer->out, context->checksum);
    if (writer->has_attributes)
        put_uleb128(writer->out, context->attributes);
    if (!writer->profile->context_sensitive)
        put_uleb128(writer->out, context->children.count);
}

static uint32_t write_metadata(struct writer *writer)
{
    uint32_t flags = (writer->profile->probe_based ? METADATA_CHECKSUMS : 0U) |
                     (writer->has_attributes ? METADATA_ATTRIBUTES : 0U);
    for (guint i = 0; flags && i < writer->tops->len; i++)
        put_tree(writer, i, put_metadata);
    return flags;
}

/* A reader needs the offsets before the profiles, but they are known only after them. */
static const struct {
    enum section_type type;
    uint32_t (*write)(struct writer *);
    size_t row; /* in the file's table */
} sections[] = {
    {SECTION_SUMMARY, write_summary, 0},   {SECTION_NAMES, write_names, 1},
    {SECTION_CONTEXTS, write_contexts, 2}, {SECTION_PROFILES, write_profiles, 4},
    {SECTION_SYMBOLS, write_symbols, 5},   {SECTION_OFFSETS, write_offsets, 3},
    {SECTION_METADATA, write_metadata, 6},
};

static void put_compressed(GString *file, const GString *section)
{
    uLongf size = compressBound(section->len);
    g_autofree Bytef *packed = g_malloc(size);
    compress(packed, &size, (const Bytef *)section->str, section->len);
    put_uleb128(file, section->len);
    put_uleb128(file, size);
    g_string_append_len(file, (const char *)packed, (gssize)size);
}

GString *profile_write_extbinary(const struct profile *profile, unsigned options)
{
    g_autoptr(GString) section = g_string_new(NULL);
    g_autoptr(Uint32Array) tops = profile_top_contexts(profile, false);
    g_autofree uint64_t *offsets = g_new0(uint64_t, tops->len);
    struct writer writer = {.profile = profile,
                            .out = section,
                            .tops = tops,
                            .offsets = offsets,
                            .hashed = options & EXTBINARY_MD5,
                            .has_attributes = profile->context_sensitive || profile->preinlined};
    for (uint32_t i = 0; i < profile->name_count; i++)
        writer.hashed |= profile_name_is_hash(profile, i);
    for (uint32_t i = 0; i < profile->context_count; i++)
        writer.has_attributes |= profile->contexts[i].attributes != 0;

    GString *file = g_string_new(EXTBINARY_MAGIC);
    put_uleb128(file, FORMAT_VERSION);
    put_fixed(file, G_N_ELEMENTS(sections));
    size_t table = file->len;
    g_string_set_size(file, table + (G_N_ELEMENTS(sections) * SECTION_HEADER_SIZE));
    bool compressed = options & EXTBINARY_COMPRESS;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        uint64_t flags = (uint64_t)sections[i].write(&writer) << 32 | (compressed ? SECTION_COMPRESSED : 0U);
        size_t start = file->len;
        if (compressed && section->len)
            put_compressed(file, section);
        else
            g_string_append_len(file, section->str, (gssize)section->len);
        const uint64_t row[] = {GUINT64_TO_LE(sections[i].type), GUINT64_TO_LE(flags), GUINT64_TO_LE(start),
                                GUINT64_TO_LE(file->len - start)};
        memcpy(file->str + table + (sections[i].row * sizeof row), row, sizeof row);
        g_string_truncate(section, 0);
    }
    return file;
}
