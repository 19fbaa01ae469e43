/* Seeded random sections profiles, judged and applied by llc-19 too. $LAYOUT_SEEDS asks for more. */
#include "sim/layout/account.h"

#include "tests/support/shell.h"

#include <criterion/criterion.h>

#define LLC                                                                                                  \
    "LLVM_DISABLE_SYMBOLIZATION=1 llc-19 -mtriple=x86_64-linux-gnu -filetype=obj -function-sections "        \
    "-basic-block-address-map"
#define LINK "ld.lld-19 -e 0 --unresolved-symbols=ignore-all"
#define PICK(random, ...) pick(random, (const char *const[]){__VA_ARGS__, NULL})

static unsigned seeds(unsigned usual)
{
    const char *asked = g_getenv("LAYOUT_SEEDS");
    return asked ? (unsigned)g_ascii_strtoull(asked, NULL, 10) : usual;
}

static uint32_t below(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

static const char *pick(GRand *random, const char *const *choices)
{
    return choices[below(random, g_strv_length((char **)choices))];
}

static struct block_map *load_map(const char *name)
{
    struct error err;
    struct block_map *map = block_map_load(scratch_path(name), &err);
    cr_assert(map, "%s", err.message);
    return map;
}

static void append_ids(GString *text, GRand *random, bool clones)
{
    for (uint32_t i = 0, count = 1 + below(random, 3); i < count; i++) {
        g_string_append(text, i ? " " : "");
        if (below(random, 25))
            g_string_append_printf(text, clones && !below(random, 4) ? "%u.1" : "%u", below(random, 30));
        else
            g_string_append(text, PICK(random, "", "x", "-1", "+1", "0x1", "007", "1.", ".1", "1.2.3", "2.0",
                                       "4294967297", "18446744073709551616", "1 1 1", "1,2"));
    }
}

static void append_line(GString *text, GRand *random, bool version_1)
{
    const char *module = PICK(random, "a.c", "./a.c", ".//b.c", "b.c", "c.c", "a.c", "b.c", "", "a c");
    uint32_t kind = below(random, 24);
    if (kind < 7) {
        g_string_append(text, version_1 ? "f " : "!");
        g_string_append(text, PICK(random, "one", "two", "three", "four", "both", "both", "none"));
        if (!below(random, 4))
            g_string_append_printf(text, version_1 ? " %s" : "/%s", PICK(random, "two", "both", "none", ""));
        if (!version_1 && !below(random, 3))
            g_string_append_printf(text, " M=%s", module);
    } else if (kind < 11 && version_1) {
        g_string_append_printf(text, "m %s", module);
    } else if (kind < 22) {
        const char *specifier = version_1 ? PICK(random, "c ", "p ") : "!!";
        g_string_append(text, specifier);
        append_ids(text, random, *specifier == 'c');
    } else {
        g_string_append(text, PICK(random, "", "# note", "@note", "", "# note", "!", "!!", "c", "p", "f", "m",
                                   "v1", "g 0:1"));
    }
}

/* Mostly well formed, with a few bytes lost or added. */
static const char *random_text(unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    bool version_1 = below(random, 3);
    const char *end = below(random, 5) ? "\n" : "\r\n";
    GString *text = g_string_new(PICK(random, "", "", "", "\n", "# note\n"));
    const char *version = version_1 ? "v1" : PICK(random, "", "v0");
    g_string_append_printf(
        text, "%s%s", below(random, 20) ? version : PICK(random, "v2", "v01", "v", "@\nv1", "\xef\xbb\xbfv1"),
        end);
    for (uint32_t lines = 2 + below(random, 9); lines; lines--) {
        append_line(text, random, version_1);
        g_string_append(text, lines > 1 || below(random, 4) ? end : "");
    }
    while (!below(random, 4) && text->len) {
        gssize at = below(random, (uint32_t)text->len);
        if (below(random, 3))
            g_string_insert(text, at, PICK(random, " ", " ", "\t", "\r", "\n", "\v", "#", "!", "."));
        else
            g_string_erase(text, at, 1);
    }
    return keep(g_string_free(text, FALSE));
}

static void write_module(const char *name, const char *first, const char *second)
{
    scratch_file(keep(g_strconcat(name, ".c", NULL)),
                 keep(g_strdup_printf("static void both(void) {} void %s(void) { both(); } void %s(void) {}",
                                      first, second)));
    shell_ok("cd $T && clang-19 --target=x86_64-linux-gnu -g -c -emit-llvm %s.c && " LLC " %s.bc", name,
             name);
}

/* The first line at which the compilation of either module stops, or 0. */
static unsigned line_refused_by_llc(const char *text)
{
    scratch_file("p.txt", text);
    const char *said = shell_ok("cd $T; ulimit -c 0; for m in a b; do " LLC
                                " -basic-block-sections=p.txt $m.bc -o /dev/null "
                                "2>said || grep -aoP '^LLVM ERROR: invalid profile p.txt at line \\K\\d+' "
                                "said || exit; done | sort -n");
    return (unsigned)g_ascii_strtoull(said, NULL, 10);
}

Test(layout_llvm, accepts_and_refuses_the_same_files)
{
    write_module("a", "one", "two");
    write_module("b", "three", "four");
    shell_ok("cd $T && " LINK " a.o b.o -o both");
    g_autoptr(BlockMap) map = load_map("both");
    unsigned refused = 0, count = seeds(60);
    for (unsigned seed = 0; seed < count; seed++) {
        const char *text = random_text(seed);
        struct error err = {""};
        g_autoptr(SectionsProfile) profile = sections_parse(text, strlen(text), "p", map, false, &err);
        unsigned ours = profile ? 0 : (unsigned)g_ascii_strtoull(err.message + strlen("p:"), NULL, 10);
        unsigned theirs = line_refused_by_llc(text);
        cr_expect(ours == theirs && !profile == !!theirs,
                  "seed %u: llc stops at line %u; we say \"%s\" of:\n%s", seed, theirs, err.message, text);
        refused += !profile;
    }
    cr_expect(refused > count / 5 && refused < count - (count / 5), "%u of %u were refused", refused, count);
    if (g_getenv("LAYOUT_SEEDS"))
        cr_log_warn("%u files, of which %u are refused", count, refused);
}

enum { FUNCTIONS = 12, BLOCKS = 14 };

static void append_terminator(GString *ir, GRand *random, uint32_t block)
{
    uint32_t kind = below(random, 12), other = 1 + below(random, BLOCKS - 1), next = block + 1;
    if (next == BLOCKS) {
        g_string_append(ir, "ret void\n");
    } else if (kind == 0) {
        g_string_append_printf(ir, "invoke void @work() to label %%b%u unwind label %%pad%u\n", next, block);
        g_string_append_printf(ir, "pad%u: landingpad {ptr, i32} catch ptr null\nbr label %%b%u\n", block,
                               other);
    } else if (kind == 1) {
        g_string_append_printf(ir, "switch i32 %%v%u, label %%b%u [", block, next);
        for (uint32_t c = 0; c < 6; c++)
            g_string_append_printf(ir, " i32 %u, label %%b%u", c, 1 + below(random, BLOCKS - 1));
        g_string_append(ir, "]\n");
    } else {
        g_string_append_printf(
            ir,
            kind == 2 ? "%%r%u = load volatile double, ptr %%p\n%%c%u = fcmp oeq double %%r%u, 0.0\n"
                      : "%%r%u = load volatile i32, ptr %%p\n%%c%u = icmp eq i32 %%r%u, 0\n",
            block, block, block);
        g_string_append_printf(
            ir, "br i1 %%c%u, label %%b%u, label %%b%u, !prof !{!\"branch_weights\", i32 %u, i32 %u}\n",
            block, next, other, 1 + below(random, 99), 1 + below(random, 99));
    }
}

static const char *random_ir(GRand *random)
{
    GString *ir = g_string_new("declare void @work()\ndeclare i32 @personality(...)\n");
    for (uint32_t f = 0; f < FUNCTIONS; f++) {
        g_string_append_printf(ir,
                               "define void @f%u(ptr %%p) personality ptr @personality !prof "
                               "!{!\"function_entry_count\", i64 1000} {\n",
                               f);
        for (uint32_t b = 0; b < BLOCKS; b++) {
            g_string_append_printf(ir, "b%u: %%v%u = load volatile i32, ptr %%p\n", b, b);
            for (uint32_t stores = 1 + below(random, 6); stores; stores--)
                g_string_append_printf(ir, "store volatile i32 %u, ptr %%p\n", below(random, 1000));
            append_terminator(ir, random, b);
        }
        g_string_append(ir, "}\n");
    }
    return keep(g_string_free(ir, FALSE));
}

/* Mostly a walk along edges. */
static void append_path(GString *text, GRand *random, const struct block_map *map,
                        const struct map_function *function)
{
    const struct map_block *blocks = map_blocks(map, function);
    g_autofree bool *cloned = g_new0(bool, function->blocks.count);
    uint32_t at = below(random, function->blocks.count);
    g_string_append_printf(text, "p %u", blocks[at].id);
    for (uint32_t steps = 1 + below(random, 3); steps; steps--) {
        struct span edges = blocks[at].edges;
        at = edges.count && below(random, 10)
                 ? map_edge(map, edges.first + below(random, edges.count))->target
                 : below(random, function->blocks.count);
        if (cloned[at])
            break;
        cloned[at] = true;
        g_string_append_printf(text, " %u", blocks[at].id);
    }
    g_string_append_c(text, '\n');
}

/* The clusters have most blocks and their first two clones, whether those exist or not, shuffled. */
static const char *random_profile(GRand *random, const struct block_map *map)
{
    GString *text = g_string_new("v1\n");
    for (uint32_t f = 0; f < map->functions->len; f++) {
        const struct map_function *function = map_function(map, f);
        g_string_append_printf(text, "f %s\n", function->name);
        for (uint32_t paths = below(random, 6); paths; paths--)
            append_path(text, random, map, function);
        g_autoptr(Uint32Array) ids = array_new(Uint32Array);
        for (uint32_t id = 0; f && id < 3 * function->blocks.count; id++)
            if (below(random, 6))
                array_insert(ids, below(random, ids->len + 1), &id, 1);
        for (uint32_t i = 0; i < ids->len; i++) {
            uint32_t id = ids->at[i];
            g_string_append_printf(text, "%s %u.%u", i && below(random, 20) ? "" : "\nc",
                                   map_blocks(map, function)[id / 3].id, id % 3);
        }
        g_string_append_c(text, '\n');
    }
    return keep(g_string_free(text, FALSE));
}

struct tally {
    double predicted, real;
    unsigned dropped, cloned;
};

static void compare_function(const struct arrangement *ours, const struct block_map *built,
                             struct tally *tally)
{
    const Uint32Array *named = g_hash_table_lookup(built->names, ours->function->name);
    const struct map_function *theirs = map_function(built, named->at[0]);
    const struct map_block *blocks = map_blocks(built, theirs);
    cr_assert_eq(ours->nodes->len, theirs->blocks.count, "%s", theirs->name);
    for (uint32_t b = 0; b < theirs->blocks.count; b++) {
        bool ends = b + 1 == theirs->blocks.count || blocks[b + 1].range != blocks[b].range;
        cr_assert_eq(node_block(ours, ours->order[b])->id, blocks[b].id, "place %u of %s", b, theirs->name);
        cr_assert_eq(arrangement_next(ours, b) == NONE, ends, "place %u of %s", b, theirs->name);
    }
    for (uint32_t p = 0; p < ours->entry->paths->len; p++)
        *(ours->verdicts[p].fault ? &tally->dropped : &tally->cloned) += 1;
    tally->predicted +=
        (double)(ours->cost.code_bytes - layout_cost_of(ours->map, ours->function, NULL).code_bytes);
    tally->real += (double)theirs->bytes - (double)ours->function->bytes;
}

/* Has llc build the profile, and compares the two layouts block by block. */
static struct tally compare_with_llc(const struct block_map *map, const char *name)
{
    const char *said =
        shell_ok("cd $T && " LLC " -basic-block-sections=%s r.ll 2>said && " LINK " r.o -o built && "
                 "{ grep -c warning said || true; }",
                 name);
    struct error err;
    g_autoptr(SectionsProfile) profile = sections_load(scratch_path(name), map, false, &err);
    cr_assert(profile, "%s", err.message);
    g_autoptr(BlockMap) built = load_map("built");
    struct tally tally = {0};
    for (uint32_t f = 0; f < map->functions->len; f++) {
        g_autoptr(Arrangement) ours = arrangement_new(map, map_function(map, f), sections_entry(profile, f));
        compare_function(ours, built, &tally);
    }
    cr_expect_eq(tally.dropped, g_ascii_strtoull(said, NULL, 10));
    cr_expect_float_eq(tally.predicted, tally.real, 0.03 * tally.real, "%g bytes for %g", tally.predicted,
                       tally.real);
    return tally;
}

Test(layout_llvm, clones_and_orders_blocks_as_llc_does)
{
    for (unsigned seed = 0; seed < MAX(seeds(60) / 20, 1); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        scratch_file("r.ll", random_ir(random));
        shell_ok("cd $T && " LLC " -pgo-analysis-map=func-entry-count,bb-freq,br-prob r.ll && " LINK
                 " r.o -o base");
        g_autoptr(BlockMap) map = load_map("base");
        scratch_file("p.txt", random_profile(random, map));
        struct tally all = compare_with_llc(map, "p.txt");
        cr_expect(all.cloned && all.dropped, "seed %u", seed);

        shell_ok(
            "cd $T && inlinesim layout p.txt --program base --budget 300 --write less.txt --format json | "
            "jq -e '.summary.cloning_growth <= 300'");
        struct tally less = compare_with_llc(map, "less.txt");
        cr_expect(less.cloned && less.cloned < all.cloned && !less.dropped, "seed %u", seed);
    }
}

Test(layout_llvm, clang_builds_a_correct_program_from_what_is_written)
{
    scratch_file(
        "c.c",
        "int printf(const char *, ...);\n"
        "int main(void) { unsigned long sum = 0;\n"
        "  for (volatile unsigned i = 1; i < 300; i++)\n"
        "    for (unsigned long n = i; n != 1; sum += n)\n"
        "      if (n % 2) n = 3 * n + 1; else if (n % 5) n /= 2; else printf(\"%lu\\n\", sum += n /= 2);\n"
        "  return 0; }\n");
    const char *build = "clang-19 -O2 c.c -fbasic-block-address-map -mllvm -pgo-analysis-map=bb-freq,br-prob";
    const char *expected = shell_ok("cd $T && %s -o base && ./base | cksum", build);
    g_autoptr(BlockMap) map = load_map("base");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("v1\nf main\n");
    for (unsigned p = 0; p < 12; p++)
        append_path(text, random, map, map_function(map, 0));
    g_string_append(text, "c 0 2.1 3 3.1\n");
    scratch_file("p.txt", text->str);
    shell_ok(
        "cd $T && inlinesim layout p.txt --program base --budget 1K --write out.txt && grep '^p . ' out.txt");
    cr_expect_str_eq(
        shell_ok("cd $T && %s -fbasic-block-sections=list=out.txt -o new && ./new | cksum", build), expected);
    expect_contains(shell("cd $T && inlinesim layout p.txt --program new").err, "already has cloned blocks");
}
