/* LLVM's text sample profile: flat, nested or context-sensitive, with or without pseudo probes. */
#include "callgraph/file.h"
#include "callgraph/profile_readers.h"

#include <string.h>

struct slice {
    const char *at, *end;
};

struct reader {
    struct profile_builder *builder;
    struct profile *profile;
    struct error *err;
    uint32_t line;
    GArray *open; /* The context open at each depth of indentation. */
    bool has_plain_header;
};

#define FAIL(in, ...) error_at((in)->err, (in)->profile->path, (in)->line, __VA_ARGS__)
/* For "%.*s": the start of some text, enough to find it by. */
#define SHOWN(slice) (int)MIN(length(slice), 80), (slice).at

static size_t length(struct slice text)
{
    return (size_t)(text.end - text.at);
}

static struct slice trim(struct slice text)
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

static bool parse_number(struct slice text, uint64_t limit, uint64_t *number)
{
    *number = 0;
    for (const char *digit = text.at; digit < text.end; digit++)
        if (!g_ascii_isdigit(*digit) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *digit - '0', number))
            return false;
    return text.at < text.end && *number <= limit;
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

static bool parse_location(struct slice text, uint64_t *location)
{
    uint64_t offset = 0, discriminator = 0;
    bool dotted = memchr(text.at, '.', length(text));
    bool negative = skip_prefix(&text, "-");
    if (!parse_number(take_until(&text, '.'), UINT32_MAX, &offset) ||
        (dotted && !parse_number(text, UINT32_MAX, &discriminator)))
        return false;
    *location = location_make((uint32_t)(negative ? -offset : offset), (uint32_t)discriminator);
    return true;
}

static uint32_t intern(struct reader *in, struct slice name)
{
    return builder_name(in->builder, name.at, length(name));
}

static bool open_context(struct reader *in, uint32_t id, uint64_t total, uint64_t head)
{
    struct context *context = builder_context(in->builder, id);
    context->has_samples = true;
    g_array_append_val(in->open, id);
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
        if (length(frame) && !parse_location(frame, &location))
            return FAIL(in, "expected OFFSET[.DISCRIMINATOR] in the context, found \"%.*s\"", SHOWN(frame));
    } while (skip_prefix(&frames, " @ "));
    return true;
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
    g_array_set_size(in->open, 0);
    return open_context(in, context, total, head);
}

static bool read_metadata(struct reader *in, uint32_t id, struct slice line)
{
    struct context *context = builder_context(in->builder, id);
    uint64_t value = 0;
    if (skip_prefix(&line, "!CFGChecksum:")) {
        if (!parse_number(trim(line), UINT64_MAX, &context->checksum))
            return FAIL(in, "expected a number after !CFGChecksum, found \"%.*s\"", SHOWN(trim(line)));
        in->profile->probe_based |= context->checksum != 0;
    } else if (skip_prefix(&line, "!Attributes:")) {
        if (!parse_number(trim(line), UINT32_MAX, &value))
            return FAIL(in, "expected a number after !Attributes, found \"%.*s\"", SHOWN(trim(line)));
        in->profile->preinlined |= (value & CONTEXT_SHOULD_INLINE) != 0;
    } else if (skip_prefix(&line, "!Flat") && !length(line)) {
        return true;
    } else {
        return FAIL(in, "expected !CFGChecksum, !Attributes or !Flat");
    }
    /* As in LLVM, a checksum line after the attributes clears them. */
    context->attributes = (uint32_t)value;
    return true;
}

/* A target's name may hold spaces and colons: it ends at the first word that ends in ":NUMBER". */
static bool read_targets(struct reader *in, uint32_t context, uint64_t location, struct slice rest)
{
    for (rest = trim(rest); length(rest); rest = trim(rest)) {
        struct slice name = rest, word = {0};
        uint64_t count = 0;
        do {
            if (!length(rest))
                return FAIL(in, "expected TARGET:COUNT, found \"%.*s\"", SHOWN(name));
            word = take_until(&rest, ' ');
        } while (!take_last_number(&word, &count) || word.end == name.at);
        name.end = word.end;
        builder_count(in->builder, context, location, intern(in, name), count, in->line);
    }
    return true;
}

static bool read_body_line(struct reader *in, uint32_t context, struct slice line)
{
    struct slice rest = line;
    uint64_t location = 0, count = 0;
    if (*line.at == '-' || !parse_location(take_until(&rest, ':'), &location) || !length(rest = trim(rest)))
        return FAIL(in, "expected OFFSET[.DISCRIMINATOR]: COUNT, found \"%.*s\"", SHOWN(line));

    if (g_ascii_isdigit(*rest.at)) {
        struct slice number = take_until(&rest, ' ');
        if (!parse_number(number, UINT64_MAX, &count))
            return FAIL(in, "expected a sample count below 2^64, found \"%.*s\"", SHOWN(number));
        builder_count(in->builder, context, location, NONE, count, in->line);
        return read_targets(in, context, location, rest);
    }
    if (skip_prefix(&rest, "vtables "))
        return true;
    if (!take_last_number(&rest, &count) || !length(rest))
        return FAIL(in, "expected a count or CALLEE:TOTAL, found \"%.*s\"", SHOWN(rest));
    return open_context(in, builder_child(in->builder, context, location, intern(in, rest)), count, 0);
}

static bool read_line(struct reader *in, struct slice raw)
{
    struct slice line = trim(raw);
    if (!length(line) || *line.at == '#')
        return true;
    size_t depth = (size_t)(line.at - raw.at);
    if (memchr(raw.at, '\t', depth))
        return FAIL(in, "indent with spaces, one for each level: a tab does not say which level it means");
    if (!depth)
        return read_header(in, line);
    if (!in->open->len)
        return FAIL(in, "expected NAME:TOTAL:HEAD before the first indented line");

    g_array_set_size(in->open, (guint)MIN(depth, in->open->len));
    uint32_t context = g_array_index(in->open, uint32_t, in->open->len - 1);
    return *line.at == '!' ? read_metadata(in, context, line) : read_body_line(in, context, line);
}

bool text_profile_read(struct profile_builder *builder, const char *text, size_t size, struct error *err)
{
    g_autoptr(GArray) open = ARRAY_OF(uint32_t);
    struct reader in = {.builder = builder, .profile = builder_profile(builder), .err = err, .open = open};
    struct slice rest = {text + file_mark_length(text, size), text + size};
    while (length(rest)) {
        in.line++;
        if (!read_line(&in, take_until(&rest, '\n')))
            return false;
    }
    return open->len || error_at(err, in.profile->path, 0, "the file holds no function");
}
