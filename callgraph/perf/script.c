/*
 * A sample is a line with the process, a line for each frame, and a line of branches:
 *
 *     4711
 *     <tab>  651 (/build/libz.so)
 *     <tab>  8e9 (/build/app)
 *      0x7f9bfe7f9660(/build/libz.so)/0x7f9bfe7f9640(/build/libz.so)/P/-/-/0 ...
 */
#include "callgraph/perf/script.h"

#include "callgraph/perf/address_space.h"
#include "callgraph/perf/trace.h"

#include <errno.h>
#include <string.h>

/* In a trace, its binary lies at BASE and everything else at OUTSIDE. */
#define BASE ((uint64_t)1 << 40)
#define KERNEL_START ((uint64_t)1 << 63)
enum { OUTSIDE = 0x1000 };
/* A frame this near to the latest branch's target shows how frames are printed. */
enum { NEAR_BYTES = 1 << 12 };

struct frame {
    uint64_t printed;
    bool named; /* perf named its file, so `place.binary` is known at once. */
    struct code_place place;
};
DEFINE_ARRAY(FrameArray, struct frame);

struct branch {
    struct code_place from, to;
};
DEFINE_ARRAY(BranchArray, struct branch);

struct rewriter {
    const GPtrArray *binaries;
    const char *folder;
    struct address_space *space;
    FILE **traces;
    struct perf_counts *counts;
    bool offsets; /* Whether this perf prints a frame as an offset into its file, and not as an address. */

    /* Of the sample that is being read. */
    uint32_t process;
    FrameArray *frames;
    BranchArray *branches;
    uint64_t target; /* the address to which the latest branch went */
};

char *perf_trace_path(const char *folder, uint32_t binary)
{
    return g_strdup_printf("%s/trace-%u", folder, binary);
}

static bool read_frame(struct rewriter *in, char *line)
{
    char *end = NULL;
    struct frame frame = {.printed = g_ascii_strtoull(line, &end, 16)};
    char *opening = strchr(end, '('), *closing = opening ? strrchr(opening, ')') : NULL;
    if (closing) {
        *closing = '\0';
        frame.named = true;
        frame.place.binary = address_space_binary(in->space, opening + 1);
    }
    /* The interrupt may come when the thread has entered the kernel. */
    if (frame.printed < KERNEL_START || in->frames->len)
        array_push(in->frames, frame);
    return end > line;
}

/* Reads "0xADDRESS/" or "0xADDRESS(FILE)/", and gives what follows; NULL if it is neither. */
static const char *read_address(const char *text, uint64_t *address)
{
    char *end = NULL;
    if (!g_str_has_prefix(text, "0x"))
        return NULL;
    *address = g_ascii_strtoull(text, &end, 16);
    if (*end != '(')
        return *end == '/' ? end + 1 : NULL;
    /* A folder's name may end in a bracket too, but is not followed by an address or a flag. */
    for (const char *at = end; (at = strstr(at, ")/"));) {
        at += strlen(")/");
        if (g_str_has_prefix(at, "0x") ||
            (*at && strchr("PM-", *at) && (at[1] == '/' || !strncmp(at + 1, "N/", 2))))
            return at;
    }
    return NULL;
}

static bool read_branches(struct rewriter *in, const char *text)
{
    array_resize(in->branches, 0);
    while ((text = strstr(text, " 0x"))) {
        uint64_t from = 0, to = 0;
        if (!(text = read_address(text + 1, &from)) || !(text = read_address(text, &to)))
            return false;
        const struct branch branch = {address_space_find(in->space, in->process, from),
                                      address_space_find(in->space, in->process, to)};
        if (!in->branches->len)
            in->target = to;
        array_push(in->branches, branch);
    }
    return true;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/*
 * If perf names no file for an offset, it is taken to be in the same binary as the next frame inwards, if it
 * fits there.
 */
static uint32_t guess_binary(const struct rewriter *in, uint32_t inner, uint64_t offset)
{
    if (address_space_is_code(in->space, (struct code_place){inner, offset}))
        return inner;
    for (uint32_t binary = 0; binary < in->binaries->len; binary++)
        if (address_space_is_code(in->space, (struct code_place){binary, offset}))
            return binary;
    return UNMAPPED;
}

/*
 * Finds each frame's binary and offset. perf may print frames as offsets or as addresses, and in a large
 * program that is not position-independent, both lie in one range. But branches are always addresses, and the
 * latest one ends near the first frame, which shows which it is.
 */
static void place_frames(struct rewriter *in, struct code_place target)
{
    struct frame *frames = in->frames->at;
    uint64_t as_offset = distance(frames->printed, target.offset),
             as_address = distance(frames->printed, in->target);
    if (target.binary != UNMAPPED && MIN(as_offset, as_address) < NEAR_BYTES)
        in->offsets = as_offset < as_address;
    for (guint i = 0; i < in->frames->len; i++) {
        struct frame *frame = &frames[i];
        uint32_t inner = i ? frames[i - 1].place.binary : target.binary;
        if (in->offsets)
            frame->place = (struct code_place){
                frame->named ? frame->place.binary : guess_binary(in, inner, frame->printed), frame->printed};
        else
            frame->place = address_space_find(in->space, in->process, frame->printed);
    }
}

/*
 * llvm-profgen 19 replaces the first frame with the latest branch's target. If those are in different
 * functions, that would invent a context. So such a sample keeps its branches and loses its stack.
 */
static void check_stack(struct rewriter *in, struct code_place target)
{
    const struct frame *frames = in->frames->at;
    const struct elf_symbol *function = address_space_function(in->space, target);
    bool apart = in->frames->len && address_space_function(in->space, frames->place) != function;
    if (function && !g_str_equal(function->name, "main")) {
        in->counts->called++;
        in->counts->stack_apart += apart;
        in->counts->no_caller += !apart && (in->frames->len < 2 || frames[1].place.binary == UNMAPPED);
    }
    if (apart || !in->frames->len)
        array_push(array_resize(in->frames, 0), (struct frame){.place = target});
}

static uint64_t address_in(uint32_t binary, struct code_place place)
{
    return place.binary == binary ? BASE + place.offset : OUTSIDE;
}

static bool write_sample(struct rewriter *in, uint32_t binary, struct error *err)
{
    if (!in->traces[binary]) {
        g_autofree char *path = perf_trace_path(in->folder, binary);
        if (!(in->traces[binary] = trace_open(path, in->binaries->pdata[binary], BASE, err)))
            return false;
    }
    for (guint i = 0; i < in->frames->len; i++)
        trace_write_frame(in->traces[binary], address_in(binary, in->frames->at[i].place), !i);
    for (guint i = 0; i < in->branches->len; i++) {
        const struct branch *branch = &in->branches->at[i];
        trace_write_branch(in->traces[binary], address_in(binary, branch->from),
                           address_in(binary, branch->to), i + 1 == in->branches->len);
    }
    return true;
}

static bool take_sample(struct rewriter *in, struct error *err)
{
    const struct branch *branches = in->branches->at;
    if (in->frames->len)
        place_frames(in, branches->to);
    check_stack(in, branches->to);
    bool written = false;
    for (guint i = 0; i < in->branches->len; i++) {
        uint32_t binary = branches[i].to.binary;
        guint first = 0;
        while (branches[first].to.binary != binary)
            first++;
        if (first < i || binary >= in->binaries->len)
            continue;
        if (!write_sample(in, binary, err))
            return false;
        written = true;
    }
    in->counts->samples += written;
    in->counts->all++;
    in->counts->in_libraries += branches->to.binary >= in->binaries->len;
    return true;
}

/* The process id at the start of a line, or NONE. */
static uint32_t process_of(const char *line)
{
    char *end = NULL;
    uint64_t process = g_ascii_strtoull(line, &end, 10);
    return end > line && (!*end || *end == ' ') ? (uint32_t)process : NONE;
}

static bool read_line(struct rewriter *in, char *line, const char *path, size_t number, struct error *err)
{
    if (*line == '\t')
        return read_frame(in, line) || error_at(err, path, number, "expected a frame: %.200s", line);
    const char *event = line + strspn(line, " -0123456789");
    bool ok = true;
    if (g_str_has_prefix(event, "PERF_RECORD_")) {
        ok = address_space_follow(in->space, event) ||
             error_at(err, path, number, "this event is not understood: %.200s", event);
    } else if (strstr(line, " 0x")) {
        if (!g_str_has_prefix(line, " 0x")) /* Without a call chain, a sample is one line. */
            in->process = process_of(line);
        ok = read_branches(in, line) ? take_sample(in, err)
                                     : error_at(err, path, number, "expected branches: %.200s", line);
    } else {
        in->process = process_of(line);
    }
    array_resize(in->frames, 0);
    return ok;
}

static bool read_lines(struct rewriter *in, const char *path, struct error *err)
{
    FILE *script = fopen(path, "re");
    if (!script)
        return error_at(err, path, 0, "%s", g_strerror(errno));
    g_autofree char *line = NULL;
    size_t room = 0;
    bool ok = true;
    for (size_t number = 1; ok && getline(&line, &room, script) >= 0; number++)
        ok = read_line(in, g_strchomp(line), path, number, err);
    ok = ok && (feof(script) || error_at(err, path, 0, "%s", g_strerror(errno)));
    fclose(script);
    return ok;
}

bool perf_script_rewrite(const char *path, const GPtrArray *binaries, const char *folder, bool *used,
                         struct perf_counts *counts, struct error *err)
{
    g_autoptr(AddressSpace) space = address_space_new(binaries);
    g_autoptr(FrameArray) frames = array_new(FrameArray);
    g_autoptr(BranchArray) branches = array_new(BranchArray);
    g_autofree FILE **traces = g_new0(FILE *, binaries->len);
    struct rewriter in = {binaries, folder, space, traces, counts, false, NONE, frames, branches, 0};
    *counts = (struct perf_counts){0};
    bool ok = read_lines(&in, path, err);
    for (uint32_t i = 0; i < binaries->len; i++) {
        g_autofree char *trace = perf_trace_path(folder, i);
        struct error later;
        used[i] = traces[i] || address_space_ever_mapped(space, i);
        if (traces[i] && !trace_close(traces[i], trace, ok ? err : &later))
            ok = false;
    }
    return ok;
}
