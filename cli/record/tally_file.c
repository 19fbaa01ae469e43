#include "cli/record/tally_file.h"

#include "callgraph/perf/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct named_function {
    uint64_t start, end;
    const char *name;
};
DEFINE_ARRAY(NamedFunctionArray, struct named_function);

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct named_function *)a)->start, ((const struct named_function *)b)->start);
}

static void add_functions(NamedFunctionArray *functions, const struct elf_file *file, uint32_t binary)
{
    struct error ignored; /* The code of a stripped library counts only in the totals. */
    g_autoptr(ElfSymbolArray) symbols = elf_file_functions(file, &ignored);
    GElf_Phdr code;
    if (!symbols || !elf_file_code_segment(file, &code))
        return;
    for (guint i = 0; i < symbols->len; i++) {
        const struct elf_symbol *symbol = &symbols->at[i];
        uint64_t start = tally_address(binary, symbol->address - code.p_vaddr + code.p_offset);
        struct named_function function = {start, start + symbol->bytes, symbol->name};
        if (symbol->bytes && symbol->primary == i && symbol->address >= code.p_vaddr)
            array_push(functions, function);
    }
}

/* The disk space is allocated now, since a full disk would later kill the workload with SIGBUS. */
static struct tally *map_new(const char *path, size_t size, struct error *err)
{
    unlink(path);
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int cause = file < 0 ? errno : posix_fallocate(file, 0, (off_t)size);
    void *memory = cause ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        error_format(err, path, 0, "cannot write: %s", g_strerror(cause ? cause : errno));
    if (file >= 0)
        close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

struct tally_file *tally_file_new(const char *path, const GPtrArray *binaries, uint32_t capacity,
                                  struct error *err)
{
    if (binaries->len > TALLY_BINARIES) {
        error_format(err, NULL, 0, "the build made over %d shared libraries, which is the limit",
                     TALLY_BINARIES);
        return NULL;
    }
    g_autoptr(NamedFunctionArray) functions = array_new(NamedFunctionArray);
    for (guint i = 0; i < binaries->len; i++)
        add_functions(functions, binaries->pdata[i], i);
    array_sort(functions, by_start);
    size_t size = tally_size(functions->len, capacity);
    struct tally *tally = map_new(path, size, err);
    if (!tally)
        return NULL;
    struct tally_file *file = g_new(struct tally_file, 1);
    *file = (struct tally_file){tally, size, g_ptr_array_new()};
    tally->machine = ((const struct elf_file *)binaries->pdata[0])->header.e_machine;
    tally->binary_count = binaries->len;
    tally->function_count = functions->len;
    tally->capacity = capacity;
    for (guint i = 0; i < binaries->len; i++)
        g_strlcpy(tally->binaries[i], ((const struct elf_file *)binaries->pdata[i])->path, PATH_MAX);
    for (guint i = 0; i < functions->len; i++) {
        const struct named_function *function = &functions->at[i];
        tally_functions(tally)[i].start = function->start;
        tally_functions(tally)[i].end = function->end;
        g_ptr_array_add(file->names, (char *)function->name);
    }
    return file;
}

void tally_file_free(struct tally_file *file)
{
    if (!file)
        return;
    munmap(file->tally, file->size);
    g_ptr_array_unref(file->names);
    g_free(file);
}

static uint32_t binary_of(uint64_t address)
{
    return (uint32_t)(address >> TALLY_OFFSET_BITS) - 1;
}

void tally_mark_used(struct tally *tally, bool *used)
{
    for (uint32_t i = 0; i < tally->function_count; i++) {
        const struct tally_function *function = &tally_functions(tally)[i];
        if (function->instructions && binary_of(function->start) < tally->binary_count)
            used[binary_of(function->start)] = true;
    }
}

double tally_library_share(struct tally *tally)
{
    uint64_t own = 0;
    for (uint32_t i = 0; i < tally->function_count; i++)
        own += tally_functions(tally)[i].instructions;
    return own < tally->instructions ? 1 - ((double)own / (double)tally->instructions) : 0;
}

static bool touches(const struct tally_sample *sample, uint32_t binary)
{
    if (sample->busy || sample->branch_count > TALLY_BRANCHES || sample->frame_count > TALLY_FRAMES)
        return false;
    for (size_t i = 0; i < sample->branch_count; i++)
        if (binary_of(sample->branches[i].to) == binary)
            return true;
    return false;
}

static void write_sample(FILE *out, const struct tally_sample *sample)
{
    trace_write_frame(out, sample->branches[0].to, true);
    for (size_t i = 0; i < sample->frame_count; i++)
        trace_write_frame(out, sample->frames[i], false);
    for (size_t i = 0; i < sample->branch_count; i++)
        trace_write_branch(out, sample->branches[i].from, sample->branches[i].to,
                           i + 1 == sample->branch_count);
}

bool tally_write_trace(struct tally *tally, uint32_t binary, const struct elf_file *file, const char *path,
                       uint32_t *written, struct error *err)
{
    FILE *out = trace_open(path, file, tally_address(binary, 0), err);
    if (!out)
        return false;
    *written = 0;
    for (uint32_t i = 0; i < tally_sample_count(tally); i++) {
        if (!touches(&tally_samples(tally)[i], binary))
            continue;
        write_sample(out, &tally_samples(tally)[i]);
        ++*written;
    }
    return trace_close(out, path, err);
}
