/* LLVM's extensible binary sample profile. */
#include "callgraph/file.h"
#include "callgraph/profile_readers.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

static const uint8_t extbinary_magic[] = {0x84, 0xe4, 0xd0, 0xb1, 0xf4, 0xc9, 0x94, 0xa8, 0x53};
enum { FORMAT_VERSION = 103, SECTION_HEADER_SIZE = 32, ZLIB_BEST_RATIO = 1032 };

enum section_type {
    SECTION_SUMMARY = 1,
    SECTION_NAMES = 2,
    SECTION_METADATA = 5,
    SECTION_CONTEXTS = 6,
    SECTION_PROFILES = 32,
};

/* The low half of a section's flags means the same for all; the high half depends on its type. */
enum { FLAG_COMPRESSED = 1 };
enum { SUMMARY_CONTEXT_SENSITIVE = 2, SUMMARY_PREINLINED = 16 };
enum { NAMES_HASHED = 1, NAMES_FIXED_LENGTH = 2, NAMES_UNIQUE = 4 };
enum { METADATA_CHECKSUMS = 1, METADATA_ATTRIBUTES = 2 };

/* After a failure every read gives 0 and every loop ends, so callers check once. */
struct reader {
    struct profile_builder *builder;
    struct profile *profile;
    struct error *err;
    bool failed;
    const char *part;
    const uint8_t *start, *at, *end;
    uint32_t flags;
    GArray *names, *contexts; /* The builder's index for each index in the file. */
};

static uint32_t fail(struct reader *in, const char *cause)
{
    if (!in->failed)
        error_format(in->err, in->profile->path, 0, "byte %td of the %s: %s", in->at - in->start, in->part,
                     cause);
    in->failed = true;
    in->at = in->end;
    return 0;
}

static size_t bytes_left(const struct reader *in)
{
    return (size_t)(in->end - in->at);
}

static uint64_t read_number(struct reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        if (shift == 63 && byte > 1)
            return fail(in, "a number overflows 64 bits");
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return fail(in, "the data is cut short");
}

static uint64_t read_fixed(struct reader *in)
{
    uint64_t value = 0;
    if (bytes_left(in) < sizeof value)
        return fail(in, "the data is cut short");
    memcpy(&value, in->at, sizeof value);
    in->at += sizeof value;
    return GUINT64_FROM_LE(value);
}

static uint32_t read_length(struct reader *in)
{
    uint64_t count = read_number(in);
    return count <= bytes_left(in) ? (uint32_t)count : fail(in, "a list is longer than the data can hold");
}

static uint64_t read_location(struct reader *in)
{
    uint64_t offset = read_number(in);
    return location_make((uint32_t)offset, (uint32_t)read_number(in));
}

static uint32_t read_index(struct reader *in, const GArray *table)
{
    uint64_t index = read_number(in);
    return index < table->len ? g_array_index(table, uint32_t, index) : fail(in, "an index is out of range");
}

static void read_summary(struct reader *in)
{
    struct summary *summary = &in->profile->stored_summary;
    in->profile->has_stored_summary = true;
    in->profile->context_sensitive = in->flags & SUMMARY_CONTEXT_SENSITIVE;
    in->profile->preinlined = in->flags & SUMMARY_PREINLINED;
    summary->total = read_number(in);
    summary->max_count = read_number(in);
    summary->max_function_count = read_number(in);
    summary->counts = read_number(in);
    summary->functions = read_number(in);
    uint32_t count = read_length(in);
    summary->entry_count = count <= SUMMARY_MAX_ENTRIES ? count : fail(in, "more than 64 cutoffs");
    for (uint32_t i = 0; i < summary->entry_count; i++) {
        summary->entries[i].cutoff = (uint32_t)read_number(in);
        summary->entries[i].min_count = read_number(in);
        summary->entries[i].counts = read_number(in);
    }
}

static uint32_t read_name(struct reader *in)
{
    if (in->flags & NAMES_HASHED)
        return builder_hashed_name(in->builder,
                                   in->flags & NAMES_FIXED_LENGTH ? read_fixed(in) : read_number(in));
    const uint8_t *text = in->at, *end = memchr(text, 0, bytes_left(in));
    if (!end)
        return fail(in, "the data is cut short");
    in->at = end + 1;
    return builder_name(in->builder, (const char *)text, (size_t)(end - text));
}

static void read_names(struct reader *in)
{
    in->profile->unique_names = in->flags & NAMES_UNIQUE;
    for (uint32_t left = read_length(in); left && !in->failed; left--) {
        uint32_t name = read_name(in);
        g_array_append_val(in->names, name);
    }
}

static void read_contexts(struct reader *in)
{
    for (uint32_t left = read_length(in); left && !in->failed; left--) {
        uint32_t context = ROOT_CONTEXT;
        uint64_t location = 0;
        for (uint32_t frames = read_length(in); frames && !in->failed; frames--) {
            context = builder_child(in->builder, context, location, read_index(in, in->names));
            location = read_location(in);
        }
        if (context == ROOT_CONTEXT)
            fail(in, "a context has no frames");
        g_array_append_val(in->contexts, context);
    }
}

/* Reads a context and the inlinees nested in it. `read_one` reads one and says how many it holds. */
static void read_tree(struct reader *in, uint32_t top, uint32_t (*read_one)(struct reader *, uint32_t))
{
    struct level {
        uint32_t context, left;
    } level = {top, read_one(in, top)};
    g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof level);
    while (!in->failed && (level.left || outer->len)) {
        if (!level.left) {
            level = g_array_index(outer, struct level, outer->len - 1);
            g_array_set_size(outer, outer->len - 1);
            continue;
        }
        level.left--;
        g_array_append_val(outer, level);
        uint64_t location = read_location(in);
        level.context = builder_child(in->builder, level.context, location, read_index(in, in->names));
        level.left = read_one(in, level.context);
    }
}

static uint32_t read_top_context(struct reader *in)
{
    if (in->profile->context_sensitive)
        return read_index(in, in->contexts);
    return builder_child(in->builder, ROOT_CONTEXT, 0, read_index(in, in->names));
}

static uint32_t read_body(struct reader *in, uint32_t id)
{
    struct context *context = builder_context(in->builder, id);
    context->has_samples = true;
    context->total = count_add(context->total, read_number(in));
    for (uint32_t records = read_length(in); records && !in->failed; records--) {
        uint64_t location = read_location(in);
        builder_count(in->builder, id, location, NONE, read_number(in), 0);
        for (uint32_t targets = read_length(in); targets && !in->failed; targets--) {
            uint32_t name = read_index(in, in->names);
            builder_count(in->builder, id, location, name, read_number(in), 0);
        }
    }
    return read_length(in);
}

static void read_profiles(struct reader *in)
{
    while (bytes_left(in)) {
        uint64_t head = read_number(in);
        uint32_t id = read_top_context(in);
        struct context *context = builder_context(in->builder, id);
        context->head = count_add(context->head, head);
        read_tree(in, id, read_body);
    }
}

static uint32_t read_context_metadata(struct reader *in, uint32_t id)
{
    struct context *context = builder_context(in->builder, id);
    if (in->flags & METADATA_CHECKSUMS)
        context->checksum = read_number(in);
    if (in->flags & METADATA_ATTRIBUTES)
        context->attributes = (uint32_t)read_number(in);
    return in->profile->context_sensitive ? 0 : read_length(in);
}

static void read_metadata(struct reader *in)
{
    in->profile->probe_based = in->flags & METADATA_CHECKSUMS;
    while (bytes_left(in))
        read_tree(in, read_top_context(in), read_context_metadata);
}

static const struct section {
    enum section_type type;
    const char *name;
    void (*read)(struct reader *);
} sections[] = {
    {SECTION_SUMMARY, "summary", read_summary},
    {SECTION_NAMES, "name table", read_names},
    {SECTION_CONTEXTS, "context table", read_contexts},
    {SECTION_PROFILES, "profile section", read_profiles},
    {SECTION_METADATA, "function metadata", read_metadata},
};

/* Points the reader at the unpacked section, which the caller frees. */
static uint8_t *unpack(struct reader *in)
{
    uLongf size = read_number(in);
    uint32_t packed_size = read_length(in);
    if (size > FILE_SIZE_LIMIT || size > (uint64_t)packed_size * ZLIB_BEST_RATIO) {
        fail(in, "the unpacked size is more than the data can hold");
        return NULL;
    }
    uint8_t *data = g_malloc(size + 1);
    if (uncompress(data, &size, in->at, packed_size) != Z_OK) {
        fail(in, "the compressed data is corrupt");
        return data;
    }
    in->start = in->at = data;
    in->end = data + size;
    return data;
}

static void read_section(struct reader *table)
{
    uint64_t type = read_fixed(table), flags = read_fixed(table);
    uint64_t offset = read_fixed(table), size = read_fixed(table);
    size_t file_size = (size_t)(table->end - table->start);
    if (offset > file_size || size > file_size - offset)
        fail(table, "a section lies past the end: the file is cut short");

    for (size_t i = 0; i < G_N_ELEMENTS(sections) && size && !table->failed; i++) {
        if (sections[i].type != type)
            continue;
        struct reader in = *table;
        in.part = sections[i].name;
        in.start = in.at = table->start + offset;
        in.end = in.at + size;
        in.flags = (uint32_t)(flags >> 32);
        g_autofree uint8_t *unpacked = flags & FLAG_COMPRESSED ? unpack(&in) : NULL;
        sections[i].read(&in);
        if (bytes_left(&in))
            fail(&in, "unexpected data follows");
        table->failed = in.failed;
    }
}

bool binary_profile_recognise(const uint8_t *data, size_t size)
{
    return size >= sizeof extbinary_magic && !memcmp(data, extbinary_magic, sizeof extbinary_magic);
}

bool binary_profile_read(struct profile_builder *builder, const uint8_t *data, size_t size, struct error *err)
{
    g_autoptr(GArray) names = ARRAY_OF(uint32_t);
    g_autoptr(GArray) contexts = ARRAY_OF(uint32_t);
    struct reader in = {.builder = builder,
                        .profile = builder_profile(builder),
                        .err = err,
                        .part = "file",
                        .start = data,
                        .at = data + sizeof extbinary_magic,
                        .end = data + size,
                        .names = names,
                        .contexts = contexts};
    in.profile->format = PROFILE_EXTBINARY;
    if (read_number(&in) != FORMAT_VERSION)
        fail(&in, "the format version is not 103");
    uint64_t count = read_fixed(&in);
    if (count > bytes_left(&in) / SECTION_HEADER_SIZE)
        fail(&in, "the section table is longer than the file");
    for (; count && !in.failed; count--)
        read_section(&in);
    return !in.failed;
}
