/* LLVM's binary sample profiles, raw and extensible, as versions 13 to 22 write them. */
#include "callgraph/profile_formats/binary_format.h"
#include "callgraph/profile_formats/readers.h"
#include "callgraph/support/byte_cursor.h"

#include <string.h>
#include <zlib.h>

enum { ZLIB_BEST_RATIO = 1032, SECTION_LIMIT = 64 };

/* An entry of the name table. It is decoded when it is first used. */
struct table_name {
    union {
        const char *text;
        uint64_t guid;
    };
    uint32_t length; /* NONE for a hash */
    uint32_t id;     /* in the builder, or NONE */
};
DEFINE_ARRAY(TableNameArray, struct table_name);

struct frame {
    uint64_t location;
    uint32_t name, context;
};
DEFINE_ARRAY(FrameArray, struct frame);

struct nesting {
    uint32_t context;
    uint32_t left; /* how many of its inlinees are still to be read */
};
DEFINE_ARRAY(NestingArray, struct nesting);

/* What one section reads and later sections need. */
struct tables {
    TableNameArray *names;
    Uint32Array *contexts;  /* The builder's index for each index in the file. */
    Uint64Array *offsets;   /* where the next profile section is said to have its functions */
    NestingArray *nestings; /* scratch for read_tree() */
    GPtrArray *unpacked;    /* the sections that were compressed; names point into them */
    size_t unpacked_size;   /* of them all */
    bool has_vtables;
    bool before_14; /* Contexts are spelled out in the name table, and inlinees have no metadata. */
};

struct reader {
    struct byte_cursor bytes; /* of the part that is being read */
    const char *part;         /* its name, for messages */
    uint32_t flags;           /* of that section; their meaning depends on its type */
    struct profile_builder *builder;
    struct profile *profile;
    struct tables *tables;
};

static uint32_t fail(struct reader *in, const char *cause)
{
    return cursor_fail(&in->bytes, cause);
}

static size_t bytes_left(const struct reader *in)
{
    return cursor_left(&in->bytes);
}

static inline uint64_t read_number(struct reader *in)
{
    return cursor_uleb128(&in->bytes);
}

static uint64_t read_fixed(struct reader *in)
{
    return cursor_fixed(&in->bytes, sizeof(uint64_t));
}

static uint32_t read_length(struct reader *in)
{
    uint64_t count = read_number(in);
    return count <= bytes_left(in) ? (uint32_t)count : fail(in, "a list is longer than the data can hold");
}

static inline uint64_t read_location(struct reader *in)
{
    uint64_t offset = read_number(in), discriminator = read_number(in);
    if ((offset | discriminator) > UINT32_MAX)
        return fail(in, "a location overflows 32 bits");
    return location_make((uint32_t)offset, (uint32_t)discriminator);
}

/* NONE on failure. */
static uint32_t read_index(struct reader *in, uint32_t table_length)
{
    uint64_t index = read_number(in);
    if (index >= table_length)
        fail(in, "an index is out of range");
    return in->bytes.fault ? NONE : (uint32_t)index;
}

static const char *read_string(struct reader *in)
{
    const uint8_t *text = in->bytes.at, *end = memchr(text, 0, bytes_left(in));
    if (!end) {
        fail(in, CURSOR_CUT_SHORT);
        return "";
    }
    in->bytes.at = end + 1;
    return (const char *)text;
}

static uint32_t read_name(struct reader *in)
{
    uint32_t index = read_index(in, in->tables->names->len);
    if (index == NONE)
        return NONE;
    struct table_name *name = &in->tables->names->at[index];
    if (name->id == NONE)
        name->id = name->length == NONE ? builder_hashed_name(in->builder, name->guid)
                                        : builder_name(in->builder, name->text, name->length);
    return name->id;
}

static void check_limits(struct reader *in)
{
    const char *excess = builder_excess(in->builder);
    if (excess)
        fail(in, excess);
}

static void read_summary(struct reader *in)
{
    struct summary *summary = &in->profile->stored_summary;
    in->profile->has_stored_summary = true;
    in->profile->context_sensitive = in->flags & SUMMARY_CONTEXT_SENSITIVE;
    in->profile->preinlined = in->flags & SUMMARY_PREINLINED;
    in->profile->partial = in->flags & SUMMARY_PARTIAL;
    in->profile->fs_discriminators = in->flags & SUMMARY_FS_DISCRIMINATORS;
    in->tables->has_vtables = in->flags & SUMMARY_VTABLES;
    summary->total = read_number(in);
    summary->max_count = read_number(in);
    summary->max_function_count = read_number(in);
    summary->counts = read_number(in);
    summary->functions = read_number(in);
    uint32_t count = read_length(in);
    summary->entry_count = count <= SUMMARY_MAX_ENTRIES ? count : fail(in, "more than 64 cutoffs");
    for (uint32_t i = 0; i < summary->entry_count; i++) {
        uint64_t cutoff = read_number(in);
        summary->entries[i].cutoff =
            cutoff <= CUTOFF_SCALE ? (uint32_t)cutoff : fail(in, "a cutoff is above 100%");
        summary->entries[i].min_count = read_number(in);
        summary->entries[i].counts = read_number(in);
    }
}

static void read_names(struct reader *in)
{
    in->profile->unique_names = in->flags & NAMES_UNIQUE;
    uint32_t left = read_length(in);
    if (left + in->tables->names->len > PROFILE_NAME_LIMIT)
        fail(in, "more names than the limit of 20 million");
    for (; left && !in->bytes.fault; left--) {
        struct table_name name = {.length = NONE, .id = NONE};
        if (in->flags & NAMES_HASHED) {
            name.guid = in->flags & NAMES_FIXED_LENGTH ? read_fixed(in) : read_number(in);
        } else {
            name.text = read_string(in);
            name.length = (uint32_t)strlen(name.text);
        }
        array_push(in->tables->names, name);
    }
}

/* The table is sorted, so most of a context is found in `path`, the frames of the one before. */
static uint32_t read_context(struct reader *in, FrameArray *path)
{
    struct frame frame = {.context = ROOT_CONTEXT};
    uint32_t frames = read_length(in);
    for (uint32_t depth = 0; depth < frames && !in->bytes.fault; depth++) {
        frame.name = read_name(in);
        const struct frame *known = depth < path->len ? &path->at[depth] : NULL;
        if (known && known->name == frame.name && known->location == frame.location) {
            frame.context = known->context;
        } else {
            frame.context = builder_child(in->builder, frame.context, frame.location, frame.name);
            path->len = depth;
            array_push(path, frame);
            check_limits(in);
        }
        frame.location = read_location(in);
    }
    return frames ? frame.context : fail(in, "a context has no frames");
}

static void read_contexts(struct reader *in)
{
    g_autoptr(FrameArray) path = array_new(FrameArray);
    for (uint32_t left = read_length(in); left && !in->bytes.fault; left--) {
        uint32_t context = read_context(in, path);
        array_push(in->tables->contexts, context);
    }
}

static bool has_context_table(const struct reader *in)
{
    return in->profile->context_sensitive && !in->tables->before_14;
}

/* Before LLVM 14, the name table holds each context as text. */
static uint32_t read_spelled_context(struct reader *in)
{
    uint32_t index = read_index(in, in->tables->names->len);
    if (index == NONE)
        return ROOT_CONTEXT;
    /* Each is parsed once, however often it is used. */
    array_resize_zeroed(in->tables->contexts, in->tables->names->len);
    uint32_t *context = &in->tables->contexts->at[index];
    const struct table_name *name = &in->tables->names->at[index];
    if (name->length == NONE)
        return fail(in, "LLVM 13 hashed these contexts whole, so their frames are lost");
    if (*context == ROOT_CONTEXT)
        *context = text_context_read(in->builder, name->text);
    return *context == NONE ? fail(in, "a context is malformed") : *context;
}

static uint32_t read_top_context(struct reader *in)
{
    if (!in->profile->context_sensitive)
        return builder_child(in->builder, ROOT_CONTEXT, 0, read_name(in));
    if (!has_context_table(in))
        return read_spelled_context(in);
    uint32_t index = read_index(in, in->tables->contexts->len);
    return index == NONE ? ROOT_CONTEXT : in->tables->contexts->at[index];
}

static void read_vtables(struct reader *in)
{
    for (uint32_t places = read_length(in); places && !in->bytes.fault; places--) {
        read_location(in);
        for (uint32_t types = read_length(in); types && !in->bytes.fault; types--) {
            read_index(in, in->tables->names->len);
            in->profile->vtable_counts++;
            in->profile->vtable_samples = count_add(in->profile->vtable_samples, read_number(in));
        }
    }
}

/*
 * Reads a context and the inlinees nested in it. `open` reads one and says how many it holds;
 * `close`, if given, reads what follows them.
 */
static void read_tree(struct reader *in, uint32_t top, uint32_t (*open)(struct reader *, uint32_t),
                      void (*close)(struct reader *))
{
    NestingArray *outer = in->tables->nestings;
    struct nesting nesting = {.context = top, .left = open(in, top)};
    for (check_limits(in); !in->bytes.fault; check_limits(in)) {
        if (nesting.left) {
            nesting.left--;
            array_push(outer, nesting);
            uint64_t location = read_location(in);
            nesting.context = builder_child(in->builder, nesting.context, location, read_name(in));
            nesting.left = open(in, nesting.context);
            continue;
        }
        if (close)
            close(in);
        if (!outer->len)
            return;
        nesting = array_pop(outer);
    }
}

static uint32_t read_body(struct reader *in, uint32_t id)
{
    struct context *context = builder_context(in->builder, id);
    context->has_samples = true;
    context->total = count_add(context->total, read_number(in));
    for (uint32_t records = read_length(in); records && !in->bytes.fault; records--) {
        uint64_t location = read_location(in);
        builder_count(in->builder, id, location, NONE, read_number(in), 0);
        for (uint32_t targets = read_length(in); targets && !in->bytes.fault; targets--) {
            uint32_t name = read_name(in);
            builder_count(in->builder, id, location, name, read_number(in), 0);
        }
    }
    return read_length(in);
}

static void read_function(struct reader *in)
{
    uint64_t head = read_number(in);
    uint32_t id = read_top_context(in);
    struct context *context = builder_context(in->builder, id);
    context->head = count_add(context->head, head);
    read_tree(in, id, read_body, in->tables->has_vtables ? read_vtables : NULL);
}

static void read_offsets(struct reader *in)
{
    for (uint32_t left = read_length(in); left && !in->bytes.fault; left--) {
        read_index(in, has_context_table(in) ? in->tables->contexts->len : in->tables->names->len);
        uint64_t offset = read_number(in);
        array_push(in->tables->offsets, offset);
    }
}

/* A compiler finds functions by these offsets, so one that is wrong would give it another profile. */
static void check_offsets(struct reader *in, const uint8_t *starts)
{
    while (in->tables->offsets->len) {
        uint64_t offset = array_pop(in->tables->offsets);
        if (offset >= (size_t)(in->bytes.end - in->bytes.start) || !(starts[offset / 8] >> offset % 8 & 1))
            fail(in, "the offset table names a place where no function starts");
    }
}

static void read_profiles(struct reader *in)
{
    g_autofree uint8_t *starts = g_malloc0(((size_t)(in->bytes.end - in->bytes.start) / 8) + 1);
    while (bytes_left(in)) {
        size_t offset = cursor_offset(&in->bytes);
        starts[offset / 8] |= (uint8_t)(1U << offset % 8);
        read_function(in);
    }
    check_offsets(in, starts);
}

static uint32_t read_context_metadata(struct reader *in, uint32_t id)
{
    struct context *context = builder_context(in->builder, id);
    if (in->flags & METADATA_CHECKSUMS)
        context->checksum = read_number(in);
    if (in->flags & METADATA_ATTRIBUTES)
        context->attributes = (uint32_t)read_number(in);
    return in->profile->context_sensitive || in->tables->before_14 ? 0 : read_length(in);
}

static void read_metadata(struct reader *in)
{
    in->profile->probe_based = in->flags & METADATA_CHECKSUMS;
    while (bytes_left(in))
        read_tree(in, read_top_context(in), read_context_metadata, NULL);
}

static void read_symbols(struct reader *in)
{
    while (bytes_left(in))
        builder_symbol(in->builder, read_string(in));
}

static const struct section_kind {
    enum section_type type;
    const char *name;
    void (*read)(struct reader *);
} kinds[] = {
    {SECTION_SUMMARY, "summary", read_summary},
    {SECTION_NAMES, "name table", read_names},
    {SECTION_CONTEXTS, "context table", read_contexts},
    {SECTION_OFFSETS, "offset table", read_offsets},
    {SECTION_PROFILES, "profile section", read_profiles},
    {SECTION_SYMBOLS, "symbol list", read_symbols},
    {SECTION_METADATA, "function metadata", read_metadata},
};

/* Points the reader at the unpacked section. */
static void unpack(struct reader *in)
{
    uint64_t size = read_number(in);
    uint32_t packed_size = read_length(in);
    if (size > (uint64_t)packed_size * ZLIB_BEST_RATIO)
        fail(in, "the unpacked size is more than the data can hold");
    else if ((in->tables->unpacked_size += size) > FILE_SIZE_LIMIT)
        fail(in, "the unpacked size is above the limit of 1000 MB");
    if (in->bytes.fault)
        return;
    uint8_t *data = g_malloc(size + 1);
    g_ptr_array_add(in->tables->unpacked, data);
    uLongf found = size;
    if (uncompress(data, &found, in->bytes.at, packed_size) != Z_OK || found != size) {
        fail(in, "the compressed data is corrupt");
        return;
    }
    in->bytes = cursor_over(data, size);
}

static void read_section(struct reader *file, const struct section_kind *kind,
                         struct profile_section *section, uint32_t flags)
{
    struct reader in = *file;
    in.part = section->name = kind->name;
    in.bytes = cursor_over(file->bytes.start + section->offset, section->size);
    in.flags = flags;
    if (section->size && section->compressed)
        unpack(&in);
    section->unpacked_size = bytes_left(&in);
    if (bytes_left(&in))
        kind->read(&in);
    if (bytes_left(&in))
        fail(&in, "unexpected data follows");
    if (in.bytes.fault)
        *file = in;
}

static unsigned count_sections(const struct profile *profile, enum section_type type)
{
    unsigned count = 0;
    for (guint i = 0; i < profile->sections->len; i++)
        count += profile->sections->at[i].type == type;
    return count;
}

static void read_section_table(struct reader *in, uint32_t *flags)
{
    size_t file_size = (size_t)(in->bytes.end - in->bytes.start);
    uint64_t count = read_fixed(in);
    if (count > bytes_left(in) / SECTION_HEADER_SIZE)
        fail(in, "the section table is longer than the file");
    else if (count > SECTION_LIMIT)
        fail(in, "more than 64 sections");
    for (uint64_t i = 0; i < count && !in->bytes.fault; i++) {
        struct profile_section section = {.type = read_fixed(in)};
        uint64_t all_flags = read_fixed(in);
        flags[i] = (uint32_t)(all_flags >> 32);
        section.compressed = all_flags & SECTION_COMPRESSED;
        section.offset = read_fixed(in);
        section.unpacked_size = section.size = read_fixed(in);
        if (section.offset > file_size || section.size > file_size - section.offset)
            fail(in, "a section lies past the end: the file is cut short");
        array_push(in->profile->sections, section);
    }
    if (count_sections(in->profile, SECTION_SUMMARY) != 1 ||
        count_sections(in->profile, SECTION_NAMES) != 1 || !count_sections(in->profile, SECTION_PROFILES))
        fail(in, "expected one summary, one name table and a profile section");
    else if (in->profile->sections->at[0].type != SECTION_SUMMARY)
        fail(in, "the summary is not the first section");
}

static void read_extbinary(struct reader *in)
{
    uint32_t flags[SECTION_LIMIT] = {0};
    read_section_table(in, flags);
    /* No field says which LLVM wrote the file. Since 14, only the split layout lacks a context table. */
    in->tables->before_14 =
        !count_sections(in->profile, SECTION_CONTEXTS) && count_sections(in->profile, SECTION_PROFILES) == 1;
    for (guint i = 0; i < in->profile->sections->len; i++) {
        struct profile_section *section = &in->profile->sections->at[i];
        for (size_t k = 0; k < G_N_ELEMENTS(kinds) && !in->bytes.fault; k++)
            if (kinds[k].type == section->type)
                read_section(in, &kinds[k], section, flags[i]);
    }
    if (in->tables->offsets->len)
        fail(in, "the offset table lists functions that the file does not hold");
}

/*
 * A raw file does not store its length. If it is cut short between two functions, only the summary's count of
 * them shows it.
 */
static void read_raw(struct reader *in)
{
    read_summary(in);
    read_names(in);
    in->profile->unique_names = true;
    uint64_t functions = 0;
    for (; bytes_left(in); functions++)
        read_function(in);
    if (functions < in->profile->stored_summary.functions)
        fail(in, "fewer functions than the summary counts: the file is cut short");
}

bool binary_profile_recognise(const uint8_t *data, size_t size)
{
    return size >= MAGIC_SIZE &&
           (!memcmp(data, EXTBINARY_MAGIC, MAGIC_SIZE) || !memcmp(data, RAW_MAGIC, MAGIC_SIZE));
}

bool binary_profile_read(struct profile_builder *builder, const uint8_t *data, size_t size, struct error *err)
{
    g_autoptr(TableNameArray) names = array_new(TableNameArray);
    g_autoptr(Uint32Array) contexts = array_new(Uint32Array);
    g_autoptr(Uint64Array) offsets = array_new(Uint64Array);
    g_autoptr(NestingArray) nestings = array_new(NestingArray);
    g_autoptr(GPtrArray) unpacked = g_ptr_array_new_with_free_func(g_free);
    struct tables tables = {
        .names = names, .contexts = contexts, .offsets = offsets, .nestings = nestings, .unpacked = unpacked};
    struct reader in = {.bytes = cursor_over(data, size),
                        .part = "file",
                        .builder = builder,
                        .profile = builder_profile(builder),
                        .tables = &tables};
    cursor_take(&in.bytes, MAGIC_SIZE);
    in.profile->format = memcmp(data, RAW_MAGIC, MAGIC_SIZE) ? PROFILE_EXTBINARY : PROFILE_RAW_BINARY;
    if (read_number(&in) != FORMAT_VERSION)
        fail(&in, "the format version is not 103");
    else if (in.profile->format == PROFILE_EXTBINARY)
        read_extbinary(&in);
    else
        read_raw(&in);
    return !in.bytes.fault || error_at(err, in.profile->path, 0, "byte %zu of the %s: %s",
                                       in.bytes.fault_offset, in.part, in.bytes.fault);
}
