#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

enum { MOST_FUNCTIONS = 32, MOST_CALLS = 4, DEEPEST = 5 };

struct shape {
    unsigned calls, callees[MOST_CALLS], filler;
    bool guarded[MOST_CALLS]; /* The call is in a block of its own, under a test of the argument. */
    bool constant[MOST_CALLS], local;
};

struct maker {
    GRand *random;
    struct shape shapes[MOST_FUNCTIONS];
    GString *profile, *functions, *ir, *metadata;
    unsigned next_node;
    bool nested;
};

static unsigned below(struct maker *maker, unsigned limit)
{
    return (unsigned)g_rand_int_range(maker->random, 0, (gint32)limit);
}

static void write_facts(struct maker *maker, unsigned index)
{
    const struct shape *shape = &maker->shapes[index];
    g_string_append_printf(maker->functions, "%s{'name': 'f%u', 'size': %u, 'linkage': '%s', 'calls': [",
                           index ? "," : "", index, shape->calls + shape->filler + 2,
                           shape->local ? "local" : "external");
    for (unsigned c = 0; c < shape->calls; c++)
        g_string_append_printf(maker->functions, "%s{'callee': 'f%u', 'offset': %u}", c ? "," : "",
                               shape->callees[c], c + 1);
    g_string_append(maker->functions, "]}");
}

static void write_ir(struct maker *maker, unsigned index)
{
    const struct shape *shape = &maker->shapes[index];
    unsigned scope = maker->next_node++, line = 100 * (index + 1);
    g_string_append_printf(
        maker->metadata,
        "!%u = distinct !DISubprogram(name: \"f%u\", scope: !1, file: !1, line: %u, type: !3, "
        "spFlags: DISPFlagDefinition, unit: !0)\n",
        scope, index, line);
    g_string_append_printf(maker->ir, "define %svoid @f%u(i32 %%x) #0 !dbg !%u {\nentry:\n",
                           shape->local ? "internal " : "", index, scope);
    for (unsigned i = 0; i < shape->filler; i++)
        g_string_append(maker->ir, "  store volatile i32 %x, ptr @sink\n");
    for (unsigned c = 0; c < shape->calls; c++) {
        if (shape->guarded[c])
            g_string_append_printf(
                maker->ir, "  %%t%u = icmp ne i32 %%x, %u\n  br i1 %%t%u, label %%a%u, label %%b%u\na%u:\n",
                c, c % 2, c, c, c, c);
        g_string_append_printf(
            maker->ir, "  call void @f%u(i32 %s), !dbg !DILocation(line: %u, column: 3, scope: !%u)\n",
            shape->callees[c], shape->constant[c] ? "1" : "%x", line + c + 1, scope);
        if (shape->guarded[c])
            g_string_append_printf(maker->ir, "  br label %%b%u\nb%u:\n", c, c);
    }
    g_string_append(maker->ir, "  ret void\n}\n");
}

/* Few distinct values, so that ties are common. */
static unsigned some_count(struct maker *maker)
{
    static const unsigned counts[] = {1, 2, 2, 5, 20, 100, 100, 400, 1000, 3000};
    return counts[below(maker, G_N_ELEMENTS(counts))];
}

/*
 * No call repeats along a path: llvm-profgen leaves no such context, and LLVM's merging of one is undefined.
 */
// NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST
static void write_context(struct maker *maker, const char *path, unsigned function, unsigned depth,
                          unsigned offset)
{
    const struct shape *shape = &maker->shapes[function];
    unsigned entries = some_count(maker), total = entries * (1 + below(maker, 4));
    int indent = maker->nested ? (int)depth : 0;
    if (!maker->nested)
        g_string_append_printf(maker->profile, "[%sf%u]:%u:%u\n", path, function, total, entries);
    else if (depth)
        g_string_append_printf(maker->profile, "%*s%u: f%u:%u\n", indent, "", offset, function, total);
    else
        g_string_append_printf(maker->profile, "f%u:%u:%u\n", function, total, entries);
    g_string_append_printf(maker->profile, "%*s 0: %u\n", indent, "", entries);
    for (unsigned extra = below(maker, 3); extra; extra--)
        g_string_append_printf(maker->profile, "%*s %u: %u\n", indent, "", 10 + extra, some_count(maker));
    for (unsigned c = 0; c < shape->calls && depth < DEEPEST; c++) {
        const char *frame = keep(g_strdup_printf("f%u:%u @ ", function, c + 1));
        if (below(maker, 4) && !strstr(path, frame))
            write_context(maker, keep(g_strconcat(path, frame, NULL)), shape->callees[c], depth + 1, c + 1);
    }
}

static void choose_shape(struct maker *maker, unsigned index, unsigned size)
{
    struct shape *shape = &maker->shapes[index];
    shape->filler = below(maker, 3) ? below(maker, 8) : below(maker, 60);
    shape->local = index && !below(maker, 4);
    shape->calls = index + 1 == size ? 0 : below(maker, MOST_CALLS) + !index;
    for (unsigned c = 0; c < shape->calls; c++) {
        shape->callees[c] = below(maker, 8) ? index + 1 + below(maker, size - index - 1) : below(maker, size);
        shape->guarded[c] = !below(maker, 3);
        shape->constant[c] = !below(maker, 4);
    }
}

struct random_program random_program(unsigned seed, unsigned size, bool nested)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) metadata = g_string_new(
        "attributes #0 = { nounwind \"use-sample-profile\" }\n!llvm.dbg.cu = !{!0}\n!llvm.module.flags = "
        "!{!2}\n"
        "!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)\n"
        "!1 = !DIFile(filename: \"random.c\", directory: \"\")\n!2 = !{i32 2, !\"Debug Info Version\", i32 "
        "3}\n"
        "!3 = !DISubroutineType(types: !{})\n");
    struct maker maker = {random,
                          .profile = g_string_new(NULL),
                          .functions = g_string_new(NULL),
                          .ir = g_string_new("@sink = global i32 0\n"),
                          .metadata = metadata,
                          .next_node = 4,
                          .nested = nested};
    size = MIN(size, MOST_FUNCTIONS);
    for (unsigned f = 0; f < size; f++)
        choose_shape(&maker, f, size);
    for (unsigned f = 0; f < size; f++) {
        write_facts(&maker, f);
        write_ir(&maker, f);
        if (!f || !below(&maker, 3))
            write_context(&maker, "", f, 0, 0);
    }
    g_string_append(maker.ir, metadata->str);
    return (struct random_program){keep(g_string_free(maker.profile, FALSE)),
                                   keep(g_string_free(maker.functions, FALSE)),
                                   keep(g_string_free(maker.ir, FALSE))};
}
