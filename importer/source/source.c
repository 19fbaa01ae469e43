/* Opens an IR file. */
#include "importer/source/source.h"

#include "callgraph/compiler/ir_file.h"
#include "callgraph/support/file.h"
#include "importer/source/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <string.h>

/* LLVM would print its warnings, such as one for debug information that it has dropped. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef info G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static void explain_refusal(const struct source *source, const char *message)
{
    g_autofree char *advice =
        source->release > ir_llvm_release()
            ? g_strdup_printf(" It is from LLVM %u: " IR_READER_REMEDY ".", source->release, source->release)
            : g_strdup(source->release ? "" : " If a newer LLVM wrote it, put its clang on the PATH.");
    error_format(source->err, NULL, 0, "%.*s\nLLVM %u " IR_UNREADABLE ".%s",
                 (int)MIN(strcspn(message, "\n"), 1000), message, ir_llvm_release(), advice);
}

static bool parse(struct source *source)
{
    g_autoptr(GBytes) bytes = file_read(source->path, source->err);
    if (!bytes)
        return false;
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (!size)
        return error_at(source->err, source->path, 0, "the file is empty");
    size_t mark = file_mark_length(data, size), length = ir_file_length(data + mark, size - mark);
    source->overwritten = length < size - mark;
    source->rust = ir_file_is_rust(data + mark, length);
    source->release = ir_file_release(data + mark, length);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(data + mark, length, source->path);
    char *message = NULL;
    if (!LLVMParseIRInContext(source->context, buffer, &source->ir, &message))
        return true;
    explain_refusal(source, message);
    LLVMDisposeMessage(message);
    return false;
}

static bool verify(struct source *source)
{
    char *message = NULL;
    bool broken = LLVMVerifyModule(source->ir, LLVMReturnStatusAction, &message);
    if (broken)
        error_format(source->err, source->path, 0, "the IR is not valid: %.*s", (int)strcspn(message, "\n"),
                     message);
    LLVMDisposeMessage(message);
    return !broken;
}

bool source_open(struct source *source)
{
    source->context = LLVMContextCreate();
    source->values = g_ptr_array_new();
    source->index = g_hash_table_new(NULL, NULL);
    LLVMContextSetDiagnosticHandler(source->context, ignore_diagnostic, NULL);
    return parse(source) && verify(source);
}

void source_close(struct source *source)
{
    LLVMContextDispose(source->context);
    g_ptr_array_unref(source->values);
    g_hash_table_unref(source->index);
}
