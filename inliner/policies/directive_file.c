#include "inliner/policies/directive_file.h"

#include "callgraph/support/file.h"
#include "inliner/plan/levels.h"

#include <string.h>

#define HEADING "# inlinesim calls "
#define VERSION_READ "1"
#define SEPARATOR " @ "
#define ALL_FUNCTIONS "*"

/* The longest chain that is accepted, because forcing a chain takes time quadratic in its length. */
enum { FRAME_LIMIT = 2000 };

static const char *const kind_words[] = {
    [DIRECTIVE_LEAVE] = "leave",         [DIRECTIVE_VETO_COMPILE] = "veto-compile",
    [DIRECTIVE_VETO_LINK] = "veto-link", [DIRECTIVE_VETO] = "veto",
    [DIRECTIVE_FORCE] = "force",         [DIRECTIVE_SPEED] = "speed",
    [DIRECTIVE_SIZE] = "size",           [DIRECTIVE_MINSIZE] = "minsize"};

struct reader {
    const char *path;
    size_t line;
    const struct plan *plan;
    GHashTable *functions; /* from a name to its body, plus one */
    DirectiveArray *directives;
    struct error *err;
};

struct named_frame {
    const char *name;
    uint64_t location;
};

static GHashTable *index_functions(const struct graph *graph)
{
    GHashTable *functions = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t f = 0; f < graph->program->function_count; f++)
        g_hash_table_insert(functions, (char *)graph->program->functions[f].name,
                            GUINT_TO_POINTER(graph->functions[f].body + 1));
    return functions;
}

static bool find_function(const struct reader *reader, const char *name, uint32_t *function)
{
    *function = GPOINTER_TO_UINT(g_hash_table_lookup(reader->functions, name)) - 1;
    return *function != NONE ||
           error_at(reader->err, reader->path, reader->line, "the program has no function \"%.300s\"", name);
}

static bool parse_location(char *text, uint64_t *location)
{
    char *dot = strchr(g_strstrip(text), '.');
    guint64 offset = 0, discriminator = 0;
    if (dot)
        *dot = '\0';
    bool ok = g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &offset, NULL) &&
              (!dot || g_ascii_string_to_unsigned(dot + 1, 10, 0, UINT32_MAX, &discriminator, NULL));
    *location = location_make((uint32_t)offset, (uint32_t)discriminator);
    return ok;
}

/* Statics of one name may lie in several modules, and then any of them will do. */
static bool calls_at(const struct reader *reader, uint32_t function, uint64_t location)
{
    const struct function *facts = plan_facts(reader->plan, function);
    for (uint32_t call = 0; call < facts->call_count; call++)
        if (graph_location(reader->plan->graph, &facts->calls[call].place) == location)
            return true;
    return false;
}

static bool any_calls_at(const struct reader *reader, uint32_t function, uint64_t location)
{
    if (calls_at(reader, function, location))
        return true;
    const char *name = plan_facts(reader->plan, function)->name;
    for (uint32_t f = 0; f < reader->plan->graph->program->function_count; f++)
        if (!strcmp(plan_facts(reader->plan, f)->name, name) && calls_at(reader, f, location))
            return true;
    return false;
}

static bool parse_frame(const struct reader *reader, char *text, bool last, struct named_frame *frame)
{
    char *colon = last ? NULL : strrchr(text, ':');
    if (!last && (!colon || !parse_location(colon + 1, &frame->location)))
        return error_at(reader->err, reader->path, reader->line, "expected FUNCTION:PLACE before each @");
    if (colon)
        *colon = '\0';
    uint32_t function = NONE;
    if (!find_function(reader, g_strstrip(text), &function))
        return false;
    frame->name = plan_facts(reader->plan, function)->name;
    return last || any_calls_at(reader, function, frame->location) ||
           error_at(reader->err, reader->path, reader->line, "%.300s has no call at %u", frame->name,
                    location_offset(frame->location));
}

static void add_chain(DirectiveArray *directives, const struct named_frame *frames, guint callee,
                      enum directive_kind kind)
{
    struct call_key key = key_start(frames[callee].name);
    while (callee--)
        key_add_frame(&key, frames[callee].name, frames[callee].location);
    directives_add(directives, key, kind);
}

static bool parse_level(const struct reader *reader, const char *name, enum directive_kind kind)
{
    uint32_t function = NONE;
    if (!*name)
        return error_at(reader->err, reader->path, reader->line,
                        "expected a function after \"%s\", or " ALL_FUNCTIONS " for all", kind_words[kind]);
    if (strcmp(name, ALL_FUNCTIONS) != 0 && !find_function(reader, name, &function))
        return false;
    if (function != NONE && !plan_can_name(reader->plan, function))
        return error_at(reader->err, reader->path, reader->line,
                        "LLVM's options cannot name \"%.300s\", so it can have no level of its own", name);
    directives_add(reader->directives, level_key(reader->plan, function), kind);
    return true;
}

static bool parse_directive(const struct reader *reader, char *line)
{
    size_t length = strcspn(line, " \t"), kind = 0;
    while (kind < G_N_ELEMENTS(kind_words) &&
           (strlen(kind_words[kind]) != length || g_ascii_strncasecmp(line, kind_words[kind], length)))
        kind++;
    if (kind == G_N_ELEMENTS(kind_words))
        return error_at(
            reader->err, reader->path, reader->line,
            "a line starts with force, veto, veto-compile, veto-link, leave, speed, size or minsize");
    if (kind >= DIRECTIVE_SPEED)
        return parse_level(reader, g_strchug(line + length), (enum directive_kind)kind);
    g_auto(GStrv) parts = g_strsplit(line + length, "@", FRAME_LIMIT + 2);
    guint count = g_strv_length(parts);
    if (count < 2 || count > FRAME_LIMIT + 1)
        return error_at(reader->err, reader->path, reader->line,
                        "expected a chain of 1 to %d calls, such as \"main:3 @ parse\"", FRAME_LIMIT);
    g_autofree struct named_frame *frames = g_new0(struct named_frame, count);
    for (guint i = 0; i < count; i++)
        if (!parse_frame(reader, parts[i], i + 1 == count, &frames[i]))
            return false;
    for (guint callee = kind == DIRECTIVE_FORCE ? 1 : count - 1; callee < count; callee++)
        add_chain(reader->directives, frames, callee, (enum directive_kind)kind);
    return true;
}

static bool parse_line(const struct reader *reader, char *line)
{
    if (g_str_has_prefix(line, HEADING) && strcmp(line + strlen(HEADING), VERSION_READ) != 0)
        return error_at(reader->err, reader->path, reader->line,
                        "this release reads only version " VERSION_READ " of a list of calls");
    return !*line || *line == '#' || parse_directive(reader, line);
}

static char *read_text(const char *path, struct error *err)
{
    /* Every run reads the file again, so it cannot be a pipe. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        error_format(err, path, 0, "there is no such regular file to read a list of calls from");
        return NULL;
    }
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return NULL;
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size && memchr(data, '\0', size)) {
        error_format(err, path, 0, "a list of calls is text in UTF-8, and this is %s",
                     file_is_utf16(data, size) ? "UTF-16" : "binary");
        return NULL;
    }
    size_t mark = file_mark_length(data, size);
    g_autofree char *text = g_strchomp(size ? g_strndup(data + mark, size - mark) : g_strdup(""));
    /* Reject a file that is empty or ends within the heading, since that is what a failed copy leaves. */
    if (!g_str_has_prefix(HEADING, text))
        return g_steal_pointer(&text);
    error_format(err, path, 0, "the file is %s; a list of no calls has the line \"" HEADING VERSION_READ "\"",
                 *text ? "cut short" : "empty");
    return NULL;
}

DirectiveArray *directive_file_read(const char *path, const struct plan *plan, struct error *err)
{
    g_autofree char *text = read_text(path, err);
    if (!text)
        return NULL;
    g_autoptr(GHashTable) functions = index_functions(plan->graph);
    g_autoptr(DirectiveArray) directives = array_new(DirectiveArray);
    struct reader reader = {path, 1, plan, functions, directives, err};
    const char *ending = strchr(text, '\n') ? "\n" : "\r";
    for (char *rest = text; rest; reader.line++)
        if (!parse_line(&reader, g_strstrip(strsep(&rest, ending))))
            return NULL;
    directives_normalize(directives);
    return g_steal_pointer(&directives);
}

static void write_directive(GString *out, const struct plan *plan, uint32_t site, uint32_t frames,
                            enum directive_kind kind)
{
    const char *callee = key_name(plan, plan->sites[site].callee);
    g_autoptr(Uint32Array) chain = array_new(Uint32Array);
    for (; site != NONE && chain->len < frames; site = plan->instances[plan->sites[site].instance].site)
        array_push(chain, site);
    g_string_append_printf(out, "%s ", kind_words[kind]);
    while (chain->len) {
        site = array_pop(chain);
        uint64_t location = graph_location(plan->graph, &plan_call(plan, site)->place);
        g_string_append_printf(out, "%s:%u",
                               key_name(plan, plan->instances[plan->sites[site].instance].function),
                               location_offset(location));
        if (location_discriminator(location))
            g_string_append_printf(out, ".%u", location_discriminator(location));
        g_string_append(out, SEPARATOR);
    }
    g_string_append_printf(out, "%s\n", callee);
}

/* Writes only the leaves of each tree, because forcing a call also forces the calls that lead to it. */
static void write_forced(GString *out, const struct plan *plan)
{
    g_autofree bool *inner = g_new0(bool, plan->instance_count + 1);
    FOR_EACH_INLINED (i, plan)
        inner[plan->sites[plan->instances[i].site].instance] = true;
    FOR_EACH_INLINED (i, plan)
        if (!inner[i])
            write_directive(out, plan, plan->instances[i].site, NONE, DIRECTIVE_FORCE);
}

static void write_levels(GString *out, const struct plan *plan)
{
    g_autoptr(Uint32Array) functions = plan_list_levels(plan);
    for (guint i = 0; i < functions->len; i++) {
        uint32_t function = functions->at[i];
        g_string_append_printf(out, "%s %s\n", kind_words[level_directive(plan_asked_level(plan, function))],
                               function == NONE ? ALL_FUNCTIONS : key_name(plan, function));
    }
}

void directive_file_write(GString *out, const struct plan *planned, const struct plan *built)
{
    g_string_append(out, HEADING VERSION_READ "\n");
    write_levels(out, built);
    /*
     * Write the vetoes first, because a later line overrides an earlier one. Skip those that match no call.
     */
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (uint32_t site = 0; site < built->site_count; site++) {
        if (built->sites[site].callee == NONE)
            continue;
        struct directive_match match =
            directives_match(built->vetoes, built, site, built->sites[site].callee);
        if (match.directive && g_hash_table_add(written, (void *)match.directive))
            write_directive(out, built, site, match.frames, match.directive->kind);
    }
    if (planned)
        write_forced(out, planned);
}
