#include "callgraph/perf/trace.h"

#include "callgraph/elf/linking.h"

#include <errno.h>
#include <inttypes.h>

enum { PROFGEN_PAGE = 0x1000 }; /* llvm-profgen rounds a segment's offset down to this on any machine. */

FILE *trace_open(const char *path, const struct elf_file *binary, uint64_t base, struct error *err)
{
    GElf_Phdr code;
    if (!elf_file_code_segment(binary, &code)) {
        error_format(err, binary->path, 0, "it has no code");
        return NULL;
    }
    FILE *trace = fopen(path, "we");
    uint64_t offset = code.p_offset / PROFGEN_PAGE * PROFGEN_PAGE;
    if (trace)
        fprintf(trace,
                "PERF_RECORD_MMAP2 1/1: [0x%" PRIx64 "(0x%" PRIx64 ") @ 0x%" PRIx64 " 00:00 0 0]: r-xp %s\n",
                base + offset, code.p_offset - offset + code.p_memsz, offset, binary->path);
    else
        error_format(err, path, 0, "cannot write: %s", g_strerror(errno));
    return trace;
}

void trace_write_frame(FILE *trace, uint64_t address, bool first)
{
    fprintf(trace, "%s\t%" PRIx64 "\n", first ? "\n" : "", address);
}

void trace_write_branch(FILE *trace, uint64_t from, uint64_t to, bool last)
{
    fprintf(trace, " 0x%" PRIx64 "/0x%" PRIx64 "/P/-/-/0%s", from, to, last ? "\n" : "");
}

bool trace_close(FILE *trace, const char *path, struct error *err)
{
    bool failed = ferror(trace);
    return (!fclose(trace) && !failed) || error_at(err, path, 0, "cannot write: %s", g_strerror(errno));
}
