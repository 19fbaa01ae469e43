/*
 * Bytes are corrected by a factor. Instructions cannot be, as inlining moves work from one function to
 * another, and the builds run another input than the profile's. So each source function first gets its own
 * price for a sample, wherever its copies are. What those prices leave unexplained is how well a function was
 * compiled, as far as that differs from the first build. The rest is work that the profile has missed, which
 * no other form of the function would save.
 */
#include "sim/tune/lessons.h"

#include "sim/verify/binary_check.h"

/* How far apart two forms of a function are, in logarithms, when a build says as much as the estimate. */
#define BYTES_REACH 0.7
#define INSTRUCTIONS_REACH 0.1
/* Forms that are closer than this count as one. */
#define SAME_FORM 0.001
/* These keep the logarithms of a tiny function from swinging. */
#define SMALL_BYTES 50.0
#define FEW_SAMPLES 10.0

enum { PRICING_ROUNDS = 40 };

/* One function in one build. */
struct lesson {
    struct ledger_entry entry;
    struct estimate measured;
    double explained;   /* the instructions that the prices give it */
    double unexplained; /* the rest, less that of the first build */
    struct span sources;
    uint32_t build, next; /* the function's lesson from an earlier build, or NONE */
};

/* The samples that a function has from the copies of one source function. */
struct source {
    uint32_t function;
    double samples;
};

struct lessons {
    const struct testbed *testbed;
    GArray *all, *sources;
    uint32_t *latest; /* for each function: its lesson from the last build, or NONE */
    uint32_t builds;
    GArray *binaries;    /* for each build, an array of struct estimate by function */
    double bytes_factor; /* over all functions */
    double work;         /* the instructions that no inlining changes */
    double call_factor;  /* real instructions for one of the model's */
    bool counted;        /* Every build has instructions. */
};

GArray *ledger_of(const struct runner *runner)
{
    const struct pipeline *pipeline = runner->pipeline;
    const struct model *model = &runner->testbed->model;
    uint32_t count = runner->testbed->program->function_count;
    GArray *ledger = ARRAY_OF(struct ledger_entry);
    for (uint32_t f = 0; f < count; f++) {
        const struct final_function *function = &pipeline->functions[f];
        if (!function->linked)
            continue;
        double overhead = model_overhead_cost(model, COST_INSTRUCTIONS, &runner->overhead[f]);
        struct ledger_entry entry = {f, (float)MAX(runner_function_bytes(runner, f), 1),
                                     (float)function->samples, (float)overhead};
        g_array_append_val(ledger, entry);
    }
    return ledger;
}

struct lessons *lessons_new(const struct testbed *testbed)
{
    struct lessons *lessons = g_new(struct lessons, 1);
    *lessons = (struct lessons){testbed,
                                ARRAY_OF(struct lesson),
                                ARRAY_OF(struct source),
                                g_new(uint32_t, testbed->program->function_count + 1),
                                .binaries = ARRAY_OF(struct estimate *),
                                .bytes_factor = 1,
                                .work = model_fixed_cost(&testbed->model, COST_INSTRUCTIONS, &testbed->usual),
                                .call_factor = 1,
                                .counted = true};
    for (uint32_t f = 0; f < testbed->program->function_count; f++)
        lessons->latest[f] = NONE;
    return lessons;
}

void lessons_free(struct lessons *lessons)
{
    if (!lessons)
        return;
    for (guint i = 0; i < lessons->binaries->len; i++)
        g_free(ELEMENTS(lessons->binaries, struct estimate *)[i]);
    g_array_unref(lessons->binaries);
    g_array_unref(lessons->all);
    g_array_unref(lessons->sources);
    g_free(lessons->latest);
    g_free(lessons);
}

uint32_t lessons_count(const struct lessons *lessons)
{
    return lessons->builds;
}

static struct lesson *lesson_at(const struct lessons *lessons, uint32_t index)
{
    return &ELEMENTS(lessons->all, struct lesson)[index];
}

/* From a name to the first function that has it, plus one. */
static GHashTable *index_names(const struct runner *runner)
{
    const struct graph *graph = runner->plan->graph;
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = graph->program->function_count; f-- > 0;)
        if (pipeline_symbol(runner->pipeline, f) == f)
            g_hash_table_insert(index, (char *)graph->program->functions[f].name, GUINT_TO_POINTER(f + 1));
    index_aliases(index, graph);
    return index;
}

/* By function. Statics of one name share its figures as they share its estimate. NULL if no symbol is known.
 */
static struct estimate *match_symbols(const struct runner *runner, const GArray *ledger,
                                      const struct measured_function *measured, size_t count)
{
    const struct program *program = runner->testbed->program;
    g_autoptr(GHashTable) index = index_names(runner);
    g_autofree struct estimate *by_name = g_new0(struct estimate, program->function_count + 1);
    g_autofree struct estimate *shares = g_new0(struct estimate, program->function_count + 1);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t first = find_symbol(index, measured[i].name);
        if (first == NONE)
            continue;
        any = true;
        by_name[first].bytes += measured[i].bytes;
        by_name[first].instructions += measured[i].instructions;
    }
    if (!any)
        return NULL;
    struct estimate *binary = g_memdup2(by_name, (program->function_count + 1) * sizeof *by_name);
    const struct ledger_entry *entries = ELEMENTS(ledger, struct ledger_entry);
    for (guint i = 0; i < ledger->len; i++) {
        uint32_t first = find_symbol(index, program->functions[entries[i].function].name);
        shares[first].bytes += entries[i].bytes;
        shares[first].instructions += entries[i].samples + 1;
        binary[first] = (struct estimate){0, 0};
    }
    for (guint i = 0; i < ledger->len; i++) {
        uint32_t first = find_symbol(index, program->functions[entries[i].function].name);
        binary[entries[i].function] = (struct estimate){
            by_name[first].bytes * entries[i].bytes / shares[first].bytes,
            by_name[first].instructions * (entries[i].samples + 1) / shares[first].instructions};
    }
    return binary;
}

static struct span add_sources(struct lessons *lessons, const struct pipeline *pipeline, uint32_t function,
                               GArray *instances)
{
    struct span span = {lessons->sources->len, 0};
    plan_list_instances(pipeline->plan,
                        pipeline_body(pipeline, pipeline->functions[function].body)->state.instance,
                        g_array_set_size(instances, 0));
    for (guint i = 0; i < instances->len; i++) {
        uint32_t instance = ELEMENTS(instances, uint32_t)[i];
        struct source source = {pipeline->plan->instances[instance].function,
                                ELEMENTS(pipeline->instance_samples, double)[instance]};
        if (source.samples > 0)
            g_array_append_val(lessons->sources, source);
    }
    span.count = lessons->sources->len - span.first;
    return span;
}

/* Gives the work of all builds. */
static double explain(struct lessons *lessons, const double *prices)
{
    const struct source *sources = ELEMENTS(lessons->sources, struct source);
    double all = 0;
    for (guint i = 0; i < lessons->all->len; i++) {
        struct lesson *lesson = lesson_at(lessons, i);
        double work = 0;
        for (uint32_t s = lesson->sources.first; s < span_end(lesson->sources); s++)
            work += prices[sources[s].function] * sources[s].samples;
        lesson->explained = work + (lessons->call_factor * lesson->entry.overhead);
        all += work;
    }
    return all;
}

/* One round of expectation maximisation: each price moves by the mean error of the functions that it is in.
 */
static void reprice(const struct lessons *lessons, double *prices)
{
    const struct source *sources = ELEMENTS(lessons->sources, struct source);
    uint32_t count = lessons->testbed->program->function_count;
    g_autofree double *wanted = g_new0(double, count + 1), *had = g_new0(double, count + 1);
    for (guint i = 0; i < lessons->all->len; i++) {
        const struct lesson *lesson = lesson_at(lessons, i);
        for (uint32_t s = lesson->sources.first; s < span_end(lesson->sources) && lesson->explained > 0;
             s++) {
            wanted[sources[s].function] +=
                sources[s].samples * lesson->measured.instructions / lesson->explained;
            had[sources[s].function] += sources[s].samples;
        }
    }
    for (uint32_t f = 0; f < count; f++)
        prices[f] *= had[f] > 0 ? wanted[f] / had[f] : 1;
}

/* Gives what is unexplained in the first build. */
static double compare_with_first(struct lessons *lessons)
{
    g_autofree double *first = g_new0(double, lessons->testbed->program->function_count + 1);
    double all = 0;
    for (guint i = 0; i < lessons->all->len; i++) {
        struct lesson *lesson = lesson_at(lessons, i);
        double rest = lesson->measured.instructions - lesson->explained;
        if (!lesson->build)
            all += first[lesson->entry.function] = rest;
        lesson->unexplained = rest - first[lesson->entry.function];
    }
    return all;
}

static void fit(struct lessons *lessons)
{
    struct estimate measured = {0, 0};
    double bytes = 0, samples = 0, overhead = 0;
    for (guint i = 0; i < lessons->all->len; i++) {
        const struct lesson *lesson = lesson_at(lessons, i);
        measured.bytes += lesson->measured.bytes;
        measured.instructions += lesson->measured.instructions;
        bytes += lesson->entry.bytes;
        samples += lesson->entry.samples;
        overhead += lesson->entry.overhead;
    }
    lessons->bytes_factor = measured.bytes > 0 ? measured.bytes / bytes : 1;
    lessons->counted = measured.instructions > 0 && samples > 0;
    lessons->work = model_fixed_cost(&lessons->testbed->model, COST_INSTRUCTIONS, &lessons->testbed->usual);
    lessons->call_factor = 1;
    if (!lessons->counted)
        return;
    double work = lessons->work * lessons->builds;
    lessons->call_factor = measured.instructions / (work + overhead);
    uint32_t count = lessons->testbed->program->function_count;
    g_autofree double *prices = g_new(double, count + 1);
    for (uint32_t f = 0; f < count; f++)
        prices[f] = lessons->call_factor * work / samples;
    for (int round = 0; round < PRICING_ROUNDS; round++) {
        explain(lessons, prices);
        reprice(lessons, prices);
    }
    lessons->work = (explain(lessons, prices) / lessons->builds) + compare_with_first(lessons);
}

uint32_t lessons_add(struct lessons *lessons, const struct runner *runner,
                     const struct measured_function *measured, size_t count)
{
    g_autoptr(GArray) ledger = ledger_of(runner);
    struct estimate *binary = match_symbols(runner, ledger, measured, count);
    if (!binary)
        return NONE;
    g_array_append_val(lessons->binaries, binary);
    g_autoptr(GArray) instances = ARRAY_OF(uint32_t);
    for (guint i = 0; i < ledger->len; i++) {
        const struct ledger_entry *entry = &ELEMENTS(ledger, struct ledger_entry)[i];
        struct lesson lesson = {*entry, binary[entry->function],
                                .sources = add_sources(lessons, runner->pipeline, entry->function, instances),
                                .build = lessons->builds, .next = lessons->latest[entry->function]};
        lessons->latest[entry->function] = g_array_append_val(lessons->all, lesson)->len - 1;
    }
    lessons->builds++;
    fit(lessons);
    return lessons->builds - 1;
}

static double apart(double a, double b, double small)
{
    double distance = log((a + small) / (b + small));
    return distance * distance;
}

/* What a build measured in a function beyond its estimate: a factor for bytes, and a sum for instructions. */
static struct estimate surprise_of(const struct lessons *lessons, const struct lesson *lesson)
{
    return (struct estimate){lesson->measured.bytes / lesson->entry.bytes,
                             lessons->counted ? lesson->unexplained : 0};
}

/* The builds' surprises, each weighed by the inverse square of its distance; and none at all, at the reach.
 */
static struct estimate expected_surprise(const struct lessons *lessons, const struct ledger_entry *entry)
{
    struct estimate weights = {1 / (BYTES_REACH * BYTES_REACH),
                               1 / (INSTRUCTIONS_REACH * INSTRUCTIONS_REACH)};
    struct estimate sums = {weights.bytes * lessons->bytes_factor, 0};
    for (uint32_t i = lessons->latest[entry->function]; i != NONE; i = lesson_at(lessons, i)->next) {
        const struct lesson *lesson = lesson_at(lessons, i);
        struct estimate surprise = surprise_of(lessons, lesson);
        double by_bytes = apart(entry->bytes, lesson->entry.bytes, SMALL_BYTES) + (SAME_FORM * SAME_FORM);
        double by_both = by_bytes + apart(entry->samples, lesson->entry.samples, FEW_SAMPLES);
        weights.bytes += 1 / by_bytes;
        sums.bytes += surprise.bytes / by_bytes;
        weights.instructions += 1 / by_both;
        sums.instructions += surprise.instructions / by_both;
    }
    return (struct estimate){sums.bytes / weights.bytes, sums.instructions / weights.instructions};
}

static struct estimate corrected(const struct lessons *lessons, const struct ledger_entry *entry)
{
    struct estimate surprise = expected_surprise(lessons, entry);
    return (struct estimate){entry->bytes * surprise.bytes,
                             entry->overhead + (surprise.instructions / lessons->call_factor)};
}

struct estimate lessons_total(const struct lessons *lessons, const GArray *ledger)
{
    struct estimate total = {lessons->testbed->model.foreign_bytes, lessons->work / lessons->call_factor};
    for (guint i = 0; i < ledger->len; i++) {
        struct estimate part = corrected(lessons, &ELEMENTS(ledger, struct ledger_entry)[i]);
        total.bytes += part.bytes;
        total.instructions += part.instructions;
    }
    return total;
}

struct estimate lessons_measured(const struct lessons *lessons, uint32_t build, uint32_t function)
{
    return ELEMENTS(lessons->binaries, struct estimate *)[build][function];
}

struct estimate lessons_regret(const struct lessons *lessons, uint32_t build,
                               const struct ledger_entry *entry)
{
    uint32_t i = lessons->latest[entry->function];
    while (i != NONE && lesson_at(lessons, i)->build != build)
        i = lesson_at(lessons, i)->next;
    /* A function that the build lacked went into its callers, which is no saving. */
    if (i == NONE || lesson_at(lessons, i)->measured.bytes <= 0)
        return (struct estimate){0, 0};
    struct estimate now = expected_surprise(lessons, entry),
                    then = surprise_of(lessons, lesson_at(lessons, i));
    return (struct estimate){((now.bytes - lessons->bytes_factor) * entry->bytes) -
                                 ((then.bytes - lessons->bytes_factor) * lesson_at(lessons, i)->entry.bytes),
                             (now.instructions - then.instructions) / lessons->call_factor};
}
