#include "sim/export/levels.h"

#include "sim/export/flags.h"

#define ADD "-force-attribute="
#define REMOVE "-force-remove-attribute="

static const char *const attributes[] = {[OPTIMIZE_FOR_SIZE] = "optsize", [OPTIMIZE_FOR_MINSIZE] = "minsize"};

/* A function that the build compiles. */
struct compiled {
    uint32_t function;
    enum optimize_for built, wanted;
};
DEFINE_ARRAY(CompiledArray, struct compiled);

static CompiledArray *list_compiled(const struct plan *plan)
{
    CompiledArray *all = array_new(CompiledArray);
    for (uint32_t f = 0; f < plan->graph->program->function_count; f++)
        if (function_defined(plan_facts(plan, f)) &&
            graph_simulates(plan->graph, plan_facts(plan, f)->module))
            array_push(all, (struct compiled){f, plan_built_level(plan, f), plan_level(plan, f)});
    return all;
}

/*
 * Returns the option to apply to all functions, or NULL. Such an option also reaches code that is written
 * later. A removal for all overrides every addition, so it can be used only if no function is to keep the
 * attribute.
 */
static const char *option_for_all(const CompiledArray *compiled, enum optimize_for asked,
                                  enum optimize_for level)
{
    bool gained = false, lost = false, kept = false;
    for (guint i = 0; i < compiled->len; i++) {
        const struct compiled *each = &compiled->at[i];
        gained |= each->built < level && each->wanted >= level;
        lost |= each->built >= level && each->wanted < level;
        kept |= each->wanted >= level;
    }
    if (asked == OPTIMIZE_UNSET)
        return NULL;
    if (asked >= level)
        return gained ? ADD : NULL;
    return lost && !kept ? REMOVE : NULL;
}

/*
 * Strips the suffix that ThinLTO gives a static, since the facts of a link have it but the compile step does
 * not.
 */
static char *option_by_name(const char *option, const char *name, enum optimize_for level)
{
    return g_strdup_printf("%s%.*s:%s", option, (int)name_length_before_lto(name), name, attributes[level]);
}

static void add_options(struct level_options *options, const struct plan *plan, const CompiledArray *compiled,
                        enum optimize_for level)
{
    const char *for_all = option_for_all(compiled, plan_asked_level(plan, NONE), level);
    bool all_marked = !g_strcmp0(for_all, ADD);
    options->marks |= all_marked;
    if (for_all)
        g_ptr_array_add(options->for_all, g_strconcat(for_all, attributes[level], NULL));
    g_autofree bool *named = g_new0(bool, plan->graph->program->function_count + 1);
    for (guint i = 0; i < compiled->len; i++) {
        const struct compiled *each = &compiled->at[i];
        uint32_t namesake = plan->graph->functions[each->function].namesake;
        bool has = for_all ? all_marked : each->built >= level, wants = each->wanted >= level;
        if (has == wants || named[namesake] || !plan_can_name(plan, namesake))
            continue;
        named[namesake] = true;
        options->marks |= wants;
        g_ptr_array_add(options->by_name,
                        option_by_name(wants ? ADD : REMOVE, plan_facts(plan, namesake)->name, level));
    }
}

static size_t count_changed(const struct plan *plan, const CompiledArray *compiled)
{
    g_autofree bool *counted = g_new0(bool, plan->graph->program->function_count + 1);
    size_t count = 0;
    for (guint i = 0; i < compiled->len; i++) {
        const struct compiled *each = &compiled->at[i];
        uint32_t namesake = plan->graph->functions[each->function].namesake;
        if (each->built != each->wanted && !counted[namesake]) {
            counted[namesake] = true;
            count++;
        }
    }
    return count;
}

struct level_options level_options_for(const struct runner *runner)
{
    const struct plan *plan = runner->plan;
    g_autoptr(CompiledArray) compiled = list_compiled(plan);
    struct level_options options = {.for_all = g_ptr_array_new_with_free_func(g_free),
                                    .by_name = g_ptr_array_new_with_free_func(g_free),
                                    .changed = count_changed(plan, compiled)};
    add_options(&options, plan, compiled, OPTIMIZE_FOR_SIZE);
    add_options(&options, plan, compiled, OPTIMIZE_FOR_MINSIZE);
    if (options.marks)
        g_ptr_array_add(options.for_all, g_strdup(UNVERIFIED_BITCODE));
    return options;
}

struct level_options level_options_for_all(enum optimize_for level)
{
    struct level_options options = {.for_all = g_ptr_array_new_with_free_func(g_free),
                                    .by_name = g_ptr_array_new(),
                                    .marks = level == OPTIMIZE_FOR_SIZE || level == OPTIMIZE_FOR_MINSIZE};
    for (enum optimize_for each = OPTIMIZE_FOR_SIZE; level != OPTIMIZE_UNSET && each <= OPTIMIZE_FOR_MINSIZE;
         each++)
        g_ptr_array_add(options.for_all, g_strconcat(level >= each ? ADD : REMOVE, attributes[each], NULL));
    if (options.marks)
        g_ptr_array_add(options.for_all, g_strdup(UNVERIFIED_BITCODE));
    return options;
}

void level_options_clear(struct level_options *options)
{
    g_ptr_array_unref(options->for_all);
    g_ptr_array_unref(options->by_name);
}

struct level_file level_file_for(const struct level_options *options, bool rust)
{
    if (!options->by_name->len)
        return (struct level_file){0};
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < options->by_name->len; i++) {
        if (rust)
            g_string_append_printf(text, "-Cllvm-args=%s", (const char *)options->by_name->pdata[i]);
        else
            flags_append_quoted(g_string_append(text, "-mllvm "), options->by_name->pdata[i]);
        g_string_append_c(text, '\n');
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return (struct level_file){g_string_free(text, FALSE),
                               g_strdup_printf("levels-%.12s.%s", digest, rust ? "args" : "cfg")};
}

void level_file_clear(struct level_file *file)
{
    g_free(file->text);
    g_free(file->name);
}

bool level_file_named(const char *name)
{
    return g_regex_match_simple("^levels-[0-9a-f]{12}\\.(args|cfg)\\z", name, G_REGEX_RAW, 0);
}
