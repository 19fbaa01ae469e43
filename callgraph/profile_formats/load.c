/* Recognises a profile by its content and hands it to the right reader. */
#include "callgraph/profile_formats/binary_format.h"
#include "callgraph/profile_formats/readers.h"

#include <string.h>

#define PERF_DATA                                                                                            \
    "a perf.data recording; make a profile of it with `llvm-profgen --perfdata=FILE --binary=PROGRAM "       \
    "--output=PROFILE`"
#define INSTRUMENTED                                                                                         \
    "an instrumentation profile (-fprofile-generate), and a sample profile is needed; "                      \
    "record the program with `perf record -b`, then run llvm-profgen"
#define PROGRAM(what) what ", not a profile; give it with --program"
#define PACKED(tool) "packed with " tool "; unpack it first, or pipe it in as \"-\""
#define SIGN(bytes, what) {bytes, sizeof(bytes) - 1, what}

/* Files that users give by mistake, and the first bytes by which each is known. */
static const struct wrong_format {
    const char *start;
    size_t size;
    const char *what;
} wrong_formats[] = {
    SIGN("PERFILE2", PERF_DATA),
    SIGN("2ELIFREP", PERF_DATA),
    SIGN("PERFFILE", PERF_DATA),
    SIGN("\377lprofi\x81", INSTRUMENTED),
    SIGN("\x81rforpl\xff", INSTRUMENTED),
    SIGN("\x81Rforpl\xff", INSTRUMENTED),
    SIGN("\377lprofr\x81", INSTRUMENTED),
    SIGN("# IR level Instrumentation", INSTRUMENTED),
    SIGN("# CSIR level Instrumentation", INSTRUMENTED),
    SIGN(":ir\n", INSTRUMENTED),
    SIGN("adcg*704", "GCC's AutoFDO format; run `llvm-profdata merge --sample --extbinary FILE -o PROFILE`"),
    SIGN("adcg", "a profile for GCC; make one for LLVM with llvm-profgen or create_llvm_prof"),
    SIGN(COMPACT_BINARY_MAGIC,
         "the compact format that LLVM 17 dropped; run `llvm-profdata-16 merge --sample "
         "--extbinary FILE -o PROFILE`"),
    SIGN("\177ELF", PROGRAM("an ELF binary")),
    SIGN("BC\xc0\xde", PROGRAM("LLVM bitcode")),
    SIGN("; ModuleID", PROGRAM("LLVM IR")),
    SIGN("{\"", PROGRAM("JSON")),
    SIGN("{\n", PROGRAM("JSON")),
    SIGN("\x28\xb5\x2f\xfd", PACKED("zstd")),
    SIGN("\3757zXZ", PACKED("xz")),
    SIGN("BZh91AY", PACKED("bzip2")),
    SIGN("PK\3\4", PACKED("zip")),
    SIGN("\xff\xfe", "UTF-16; save it as UTF-8"),
    SIGN("\xfe\xff", "UTF-16; save it as UTF-8"),
    SIGN("version https://git-lfs", "a Git LFS pointer; run `git lfs pull`"),
};

static const char *identify_wrong_format(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wrong_formats); i++)
        if (size >= wrong_formats[i].size && !memcmp(data, wrong_formats[i].start, wrong_formats[i].size))
            return wrong_formats[i].what;
    if (memchr(data, '\r', size - 1) && !memchr(data, '\n', size) && !memchr(data, 0, size))
        return "text whose lines end in CR alone; save it with LF or CRLF";
    /* The front end's instrumentation profile, as text, has no header: a name, then this. */
    static const char hash_line[] = "\n# Func Hash:\n";
    return memmem(data, MIN(size, 4096), hash_line, strlen(hash_line)) ? INSTRUMENTED : NULL;
}

static bool read_any(struct profile_builder *builder, struct file_stream *stream, struct error *err)
{
    GByteArray *bytes = stream->bytes;
    if (!bytes->len)
        return error_at(err, stream->path, 0, "the file is empty");
    if (binary_profile_recognise(bytes->data, bytes->len))
        return file_read_rest(stream, FILE_SIZE_LIMIT, err) &&
               binary_profile_read(builder, bytes->data, bytes->len, err);
    const char *wrong_format = identify_wrong_format(bytes->data, bytes->len);
    if (wrong_format)
        return error_at(err, stream->path, 0, "this is %s", wrong_format);
    return text_profile_read(builder, stream, err);
}

static struct profile *read_profile(struct file_stream *stream, struct error *err)
{
    struct profile_builder *builder = builder_new(stream->path);
    if (!read_any(builder, stream, err)) {
        builder_free(builder);
        return NULL;
    }
    file_close(stream);
    return builder_finish(builder, err);
}

struct profile *profile_parse(const char *path, const void *data, size_t size, struct error *err)
{
    if (size > FILE_SIZE_LIMIT) {
        error_format(err, path, 0, "larger than the limit of %zu MB", FILE_SIZE_LIMIT >> 20);
        return NULL;
    }
    g_auto(FileStream) stream = {.path = path,
                                 .bytes = g_byte_array_new_take(g_memdup2(data, size), size),
                                 .size = size,
                                 .ended = true};
    return read_profile(&stream, err);
}

struct profile *profile_load(const char *path, struct error *err)
{
    g_auto(FileStream) stream = {0};
    if (!file_open(&stream, path, err) || !file_read_piece(&stream, FILE_SIZE_LIMIT, err))
        return NULL;
    return read_profile(&stream, err);
}
