/* LLVM's text sample profile: flat, nested or context-sensitive, with or without pseudo probes. */
#include "callgraph/profile_formats/readers.h"
#include "callgraph/support/file.h"

#include <string.h>

enum { LINE_LIMIT = 128 << 20, TEXT_LIMIT = 2000 << 20 };

struct slice {
    const char *at, *end;
};

struct named_count {
    struct slice name;
    uint64_t count;
};
DEFINE_ARRAY(NamedCountArray, struct named_count);

struct reader {
    struct profile_builder *builder;
    struct profile *profile;
    struct error *err;
    uint32_t line;
    Uint32Array *open;        /* The context open at each depth of indentation. */
    NamedCountArray *targets; /* of the current line */
    Uint32Array *last_line;   /* For each name, the last line that had it as a target. */
    size_t metadata_depth;    /* of the last "!" line in this function, or 0 */
    bool has_plain_header;    /* Some function is named without a [context]. */
    bool told_of_refusal, told_of_lost_character, told_of_hashes; /* Each of these warnings is given once. */
};

#define FAIL(in, ...) error_at((in)->err, (in)->profile->path, (in)->line, __VA_ARGS__)
/* For "%.*s": the start of some text, enough to find it by. */
#define SHOWN(slice) (int)MIN(length(slice), 80), (slice).at

static void warn_once(struct reader *in, bool *told, const char *what, const char *advice)
{
    if (!*told)
        g_ptr_array_add(in->profile->warnings,
                        g_strdup_printf("%s:%u: %s; %s", in->profile->path, in->line, what, advice));
    *told = true;
}

/* Warns of input whose meaning is clear, but which LLVM would refuse. */
static void tolerate(struct reader *in, const char *what)
{
    warn_once(in, &in->told_of_refusal, what,
              "LLVM does not accept that, and `inlinesim convert` writes a clean copy");
}

static size_t length(struct slice text)
{
    return (size_t)(text.end - text.at);
}

static inline struct slice trim(struct slice text)
{
    while (text.at < text.end && g_ascii_isspace(*text.at))
        text.at++;
    while (text.at < text.end && g_ascii_isspace(text.end[-1]))
        text.end--;
    return text;
}

static bool skip_prefix(struct slice *text, const char *prefix)
{
    size_t size = strlen(prefix);
    if (length(*text) < size || memcmp(text->at, prefix, size) != 0)
        return false;
    text->at += size;
    return true;
}

/* Takes what comes before the first separator, or everything. */
static struct slice take_until(struct slice *text, char separator)
{
    const char *found = memchr(text->at, separator, length(*text));
    struct slice taken = {text->at, found ? found : text->end};
    text->at = found ? found + 1 : text->end;
    return taken;
}

static bool skip_character(struct slice *text, char character)
{
    bool found = text->at < text->end && *text->at == character;
    text->at += found;
    return found;
}

static inline bool take_number(struct slice *text, uint64_t limit, uint64_t *number)
{
    const char *at = text->at;
    uint64_t value = 0;
    for (; at < text->end && *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (uint64_t)(*at - '0'), &value))
            return false;
    bool found = at > text->at && value <= limit;
    text->at = at;
    *number = value;
    return found;
}

static bool parse_number(struct slice text, uint64_t limit, uint64_t *number)
{
    return take_number(&text, limit, number) && !length(text);
}

/* Takes ":NUMBER" off the end. Names may hold colons, so this is the only safe side to start from. */
static bool take_last_number(struct slice *text, uint64_t *number)
{
    const char *colon = memrchr(text->at, ':', length(*text));
    if (!colon || !parse_number((struct slice){colon + 1, text->end}, UINT64_MAX, number))
        return false;
    text->end = colon;
    return true;
}

static inline bool take_location(struct slice *text, uint64_t *location)
{
    uint64_t offset = 0, discriminator = 0;
    if (!take_number(text, UINT32_MAX, &offset) ||
        (skip_character(text, '.') && !take_number(text, UINT32_MAX, &discriminator)))
        return false;
    *location = location_make((uint32_t)offset, (uint32_t)discriminator);
    return true;
}

/* In a context, a line above the start of its function has a negative offset. */
static bool parse_frame_location(struct slice text, uint64_t *location)
{
    bool negative = skip_character(&text, '-');
    if (!take_location(&text, location) || length(text))
        return false;
    if (negative)
        *location = location_make(-location_offset(*location), location_discriminator(*location));
    return true;
}

/*
 * A name that is a number is an MD5 hash, since no symbol is one. Only one hash in ten billion has fewer
 * digits than this asks for.
 */
static bool parse_hash(struct slice name, uint64_t *guid)
{
    enum { FEWEST_DIGITS = 10 };
    return length(name) >= FEWEST_DIGITS && g_ascii_isdigit(*name.at) && parse_number(name, UINT64_MAX, guid);
}

static bool starts_with_hash(struct slice text)
{
    uint64_t guid = 0;
    return take_last_number(&text, &guid) && parse_hash(text, &guid);
}

static uint32_t intern(struct reader *in, struct slice name)
{
    uint64_t guid = 0;
    if (parse_hash(name, &guid)) {
        warn_once(
            in, &in->told_of_hashes, "the names are MD5 hashes",
            "LLVM finds no function by those in a text profile, so build with what `inlinesim convert --to "
            "extbinary` writes");
        return builder_hashed_name(in->builder, guid);
    }
    return builder_name(in->builder, name.at, length(name));
}

static bool open_context(struct reader *in, uint32_t id, uint64_t total, uint64_t head)
{
    struct context *context = builder_context(in->builder, id);
    context->has_samples = true;
    in->metadata_depth = 0;
    array_push(in->open, id);
    if (__builtin_add_overflow(context->total, total, &context->total) ||
        __builtin_add_overflow(context->head, head, &context->head))
        return FAIL(in, "the count overflows 64 bits");
    return true;
}

static const char *find_frame_end(struct slice frames)
{
    for (const char *at = frames.at; (at = memchr(at, '@', (size_t)(frames.end - at))); at++)
        if (at > frames.at && at + 1 < frames.end && at[-1] == ' ' && at[1] == ' ')
            return at - 1;
    return frames.end;
}

/* "main:3.1 @ step:2 @ leaf" */
static bool read_frames(struct reader *in, struct slice frames, uint32_t *context)
{
    uint64_t location = 0;
    *context = ROOT_CONTEXT;
    do {
        struct slice frame = {frames.at, find_frame_end(frames)};
        frames.at = frame.end;
        struct slice name = take_until(&frame, ':');
        if (!length(name))
            return FAIL(in, "a frame of the context has no name");
        *context = builder_child(in->builder, *context, location, intern(in, name));
        location = 0;
        if (length(frame) && !parse_frame_location(frame, &location))
            return FAIL(in, "expected OFFSET[.DISCRIMINATOR] in the context, found \"%.*s\"", SHOWN(frame));
    } while (skip_prefix(&frames, " @ "));
    return true;
}

uint32_t text_context_read(struct profile_builder *builder, const char *text)
{
    struct error ignored;
    struct reader in = {.builder = builder, .profile = builder_profile(builder), .err = &ignored};
    struct slice frames = {text, text + strlen(text)};
    if (skip_character(&frames, '[') && length(frames) && frames.end[-1] == ']')
        frames.end--;
    uint32_t context = NONE;
    return read_frames(&in, frames, &context) ? context : NONE;
}

static bool read_header(struct reader *in, struct slice line)
{
    struct slice name = line;
    uint64_t head = 0, total = 0;
    if (!take_last_number(&name, &head) || !take_last_number(&name, &total) || !length(name))
        return FAIL(in, "expected NAME:TOTAL:HEAD, found \"%.*s\"", SHOWN(line));

    uint32_t context = NONE;
    if (*name.at == '[') {
        if (length(name) < 2 || name.end[-1] != ']')
            return FAIL(in, "the context does not end with \"]\"");
        in->profile->context_sensitive = true;
        if (!read_frames(in, (struct slice){name.at + 1, name.end - 1}, &context))
            return false;
    } else {
        in->has_plain_header = true;
        context = builder_child(in->builder, ROOT_CONTEXT, 0, intern(in, name));
    }
    if (in->has_plain_header && in->profile->context_sensitive)
        return FAIL(in, "[context] headers and plain ones cannot be mixed in one profile");
    array_resize(in->open, 0);
    return open_context(in, context, total, head);
}

static bool read_metadata(struct reader *in, uint32_t id, struct slice line)
{
    struct context *context = builder_context(in->builder, id);
    uint64_t value = 0;
    if (skip_prefix(&line, "!CFGChecksum:")) {
        if (!parse_number(trim(line), UINT64_MAX, &context->checksum))
            return FAIL(in, "expected a number after !CFGChecksum, found \"%.*s\"", SHOWN(trim(line)));
        in->profile->probe_based |= context->checksum && in->open->len == 1;
    } else if (skip_prefix(&line, "!Attributes:")) {
        if (!parse_number(trim(line), UINT32_MAX, &value))
            return FAIL(in, "expected a number after !Attributes, found \"%.*s\"", SHOWN(trim(line)));
        in->profile->preinlined |= (value & CONTEXT_SHOULD_INLINE) != 0;
    } else if (!skip_prefix(&line, "!Flat") || length(line)) {
        return FAIL(in, "expected !CFGChecksum, !Attributes or !Flat");
    }
    /* As in LLVM, any other metadata after the attributes clears them. */
    context->attributes = (uint32_t)value;
    return true;
}

/* A target's name may hold spaces and colons: it ends at the first word that ends in ":NUMBER". */
static bool parse_targets(struct reader *in, struct slice rest)
{
    in->targets->len = 0;
    for (rest = trim(rest); length(rest); rest = trim(rest)) {
        struct slice name = rest, word = {0};
        uint64_t count = 0;
        do {
            if (!length(rest))
                return FAIL(in, "expected TARGET:COUNT, found \"%.*s\"", SHOWN(name));
            word = take_until(&rest, ' ');
        } while (!take_last_number(&word, &count) || word.end == name.at);
        struct named_count target = {.name = {name.at, word.end}, .count = count};
        array_push(in->targets, target);
    }
    return true;
}

/* If a line gives a target twice, LLVM keeps the last. */
static void add_targets(struct reader *in, uint32_t context, uint64_t location)
{
    while (in->targets->len) {
        struct named_count target = array_pop(in->targets);
        uint32_t name = intern(in, target.name);
        if (name >= in->last_line->len)
            array_resize_zeroed(in->last_line, name + 1);
        if (in->last_line->at[name] != in->line)
            builder_count(in->builder, context, location, name, target.count, in->line);
        in->last_line->at[name] = in->line;
    }
}

static bool read_record(struct reader *in, uint32_t context, uint64_t location, struct slice text)
{
    struct slice rest = text;
    uint64_t count = 0;
    if (!take_number(&rest, UINT64_MAX, &count) || (length(rest) && !g_ascii_isspace(*rest.at))) {
        struct slice word = take_until(&text, ' ');
        return FAIL(in, "expected a sample count below 2^64, found \"%.*s\"", SHOWN(word));
    }
    builder_count(in->builder, context, location, NONE, count, in->line);
    if (!length(rest))
        return true;
    if (!parse_targets(in, rest))
        return false;
    add_targets(in, context, location);
    return true;
}

static bool read_vtables(struct reader *in, struct slice rest)
{
    if (!parse_targets(in, rest))
        return false;
    in->profile->vtable_counts += in->targets->len;
    while (in->targets->len)
        in->profile->vtable_samples = count_add(in->profile->vtable_samples, array_pop(in->targets).count);
    return true;
}

/* Takes "OFFSET[.DISCRIMINATOR]: " off the front. */
static bool take_label(struct reader *in, struct slice *text, uint64_t *location)
{
    const char *start = text->at;
    if (!take_location(text, location) || !skip_character(text, ':') || length(*text) < 2)
        return false;
    if (location_offset(*location) > UINT16_MAX && !memchr(start, '.', (size_t)(text->at - start)))
        tolerate(in, "the offset is above 65535");
    if (!g_ascii_isspace(*text->at++))
        warn_once(in, &in->told_of_lost_character, "no space follows the colon",
                  "as in LLVM, the character in its place is ignored");
    if (g_ascii_isspace(*text->at)) {
        tolerate(in, "several spaces follow the colon");
        *text = trim(*text);
    }
    return true;
}

static bool read_body_line(struct reader *in, uint32_t context, struct slice line, bool padded)
{
    struct slice rest = line;
    uint64_t location = 0, total = 0;
    if (!take_label(in, &rest, &location))
        return FAIL(in, "expected OFFSET[.DISCRIMINATOR]: COUNT, found \"%.*s\"", SHOWN(line));
    bool record = g_ascii_isdigit(*rest.at) && !starts_with_hash(rest);
    if (!record && skip_prefix(&rest, "vtables "))
        return read_vtables(in, rest);
    if (padded)
        tolerate(in, "the line ends in a space");
    if (record)
        return read_record(in, context, location, rest);
    if (!take_last_number(&rest, &total) || !length(rest))
        return FAIL(in, "expected a count or CALLEE:TOTAL, found \"%.*s\"", SHOWN(rest));
    return open_context(in, builder_child(in->builder, context, location, intern(in, rest)), total, 0);
}

static bool read_line(struct reader *in, struct slice raw)
{
    struct slice line = raw;
    while (skip_character(&line, ' '))
        continue;
    size_t depth = (size_t)(line.at - raw.at);
    line = trim(line);
    if (!length(line) || *line.at == '#')
        return true;
    if (line.at != raw.at + depth)
        return FAIL(in, "indent with spaces, one for each level: a tab does not say which level it means");
    bool padded = line.end < raw.end && *line.end != '\r';
    if (!depth && padded)
        tolerate(in, "the line ends in a space");
    if (!depth)
        return read_header(in, line);
    if (!in->open->len)
        return FAIL(in, "expected NAME:TOTAL:HEAD before the first indented line");

    in->open->len = (guint)MIN(depth, in->open->len);
    uint32_t context = in->open->at[in->open->len - 1];
    if (*line.at == '!') {
        in->metadata_depth = depth;
        return read_metadata(in, context, line);
    }
    if (depth == in->metadata_depth)
        tolerate(in, "the line comes after its function's metadata");
    return read_body_line(in, context, line, padded);
}

static bool read_lines(struct reader *in, struct slice rest)
{
    size_t mark = in->line ? 0 : file_mark_length(rest.at, length(rest));
    const char *zero = memchr(rest.at, 0, length(rest));
    for (rest.at += mark; length(rest); mark = 0) {
        struct slice line = take_until(&rest, '\n');
        in->line++;
        if (mark)
            tolerate(in, "the file starts with a byte-order mark");
        if (zero && zero < line.end)
            return FAIL(in, "found a zero byte: the file is damaged, or is no sample profile");
        if (!read_line(in, line))
            return false;
    }
    const char *excess = builder_excess(in->builder);
    return !excess || FAIL(in, "%s", excess);
}

/* Holds one piece of the file at a time: the text is often far larger than the profile in it. */
static bool read_stream(struct reader *in, struct file_stream *stream)
{
    for (guint searched = 0;;) {
        const char *text = (const char *)stream->bytes->data;
        if (stream->ended)
            return read_lines(in, (struct slice){text, text + stream->bytes->len});
        const char *last = memrchr(text + searched, '\n', stream->bytes->len - searched);
        if (last && !read_lines(in, (struct slice){text, last + 1}))
            return false;
        if (last)
            g_byte_array_remove_range(stream->bytes, 0, (guint)(last + 1 - text));
        searched = stream->bytes->len;
        if (searched > LINE_LIMIT)
            return error_at(in->err, stream->path, in->line + 1, "the line is longer than the limit of %d MB",
                            LINE_LIMIT >> 20);
        if (!file_read_piece(stream, TEXT_LIMIT, in->err))
            return false;
    }
}

bool text_profile_read(struct profile_builder *builder, struct file_stream *stream, struct error *err)
{
    g_autoptr(Uint32Array) open = array_new(Uint32Array);
    g_autoptr(NamedCountArray) targets = array_new(NamedCountArray);
    g_autoptr(Uint32Array) last_line = array_new(Uint32Array);
    struct reader in = {.builder = builder,
                        .profile = builder_profile(builder),
                        .err = err,
                        .open = open,
                        .targets = targets,
                        .last_line = last_line};
    return read_stream(&in, stream) &&
           (open->len || error_at(err, stream->path, 0, "the file holds no function"));
}
