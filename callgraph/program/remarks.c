#include "callgraph/program/remarks.h"

#include "callgraph/support/file.h"

#include <string.h>
#include <yaml.h>

/* A record nests four deep. libyaml's time grows with the square of the depth. */
enum { YAML_DEPTH_LIMIT = 32 };

struct remarks remarks_new(void)
{
    return (struct remarks){array_new(RemarkArray), g_string_chunk_new(1 << 16)};
}

void remarks_clear(struct remarks *remarks)
{
    array_unref(remarks->all);
    g_string_chunk_free(remarks->strings);
}

static const char *between(struct remarks *remarks, const char *start, const char *end)
{
    return g_string_chunk_insert_len(remarks->strings, start, end - start);
}

static const char *function_between(struct remarks *remarks, const char *start, const char *end)
{
    const char *renamed = g_strstr_len(start, end - start, ".llvm.");
    return between(remarks, start, renamed ? renamed : end);
}

/*
 * "'CALLEE' inlined into 'CALLER' to match profiling context with (cost=C, threshold=T) at callsite CHAIN;"
 * The CGSCC inliner's lacks the words about the context, and the chain too if the call has no line.
 */
static bool add_sentence(struct remarks *remarks, const char *text, bool at_link, const char *path,
                         size_t line, struct error *err)
{
    static const char into[] = "' inlined into '", context[] = "' to match profiling context",
                      site[] = " at callsite ";
    const char *middle = strstr(text, into), *after = middle ? strstr(middle, context) : NULL;
    bool by_loader = after;
    after = after || !middle ? after : strstr(middle, "' with (cost=");
    if (!after)
        return true;
    const char *opening = g_strrstr_len(text, middle - text, ": '"), *chain = strstr(after, site);
    const char *start = opening ? opening + 2 : strchr(text, '\''), *end = chain ? strrchr(chain, ';') : NULL;
    if (start >= middle || (by_loader && !end) || after < middle + strlen(into))
        return error_at(err, path, line, "this remark is cut short, or broken over lines");

    struct remark remark = {.callee = function_between(remarks, start + 1, middle),
                            .caller = function_between(remarks, middle + strlen(into), after),
                            .chain = end ? between(remarks, chain + strlen(site), end) : "",
                            .by_loader = by_loader,
                            .at_link = at_link};
    const char *cost = strstr(after, "(cost="), *threshold = strstr(after, ", threshold=");
    if (cost && threshold) {
        remark.priced = true;
        remark.cost = g_ascii_strtoll(cost + strlen("(cost="), NULL, 10);
        remark.threshold = g_ascii_strtoll(threshold + strlen(", threshold="), NULL, 10);
    }
    array_push(remarks->all, remark);
    return true;
}

/*
 * Under -fmessage-length, clang wraps a message onto lines that start with six spaces. The caret under a line
 * of source starts so too, and must not be joined on.
 */
static bool continues(const GString *message, const char *line)
{
    enum { INDENT = 6 };
    return strspn(line, " ") == INDENT && line[INDENT] != '|' && strstr(message->str, "remark:") &&
           !g_str_has_suffix(message->str, ";") && !strstr(message->str, "[-R");
}

static bool add_message(struct remarks *remarks, const GString *message, const char *path, size_t line,
                        struct error *err)
{
    return add_sentence(remarks, message->str, !strstr(message->str, "remark: "), path, line, err);
}

static bool parse_messages(struct remarks *remarks, const char *path, const char *text, size_t size,
                           struct error *err)
{
    enum { MOST_LINES = 1000 }; /* of one message */
    g_autoptr(GString) message = g_string_new(NULL);
    size_t line = 1, first_line = 1;
    for (const char *at = text, *end = text + size; at < end; line++) {
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r') /* Some files end their lines with CR alone. */
            stop++;
        g_autofree char *copy = g_strndup(at, (size_t)(stop - at));
        at = stop + 1 + (end - stop > 1 && stop[0] == '\r' && stop[1] == '\n');
        if (line - first_line < MOST_LINES && continues(message, copy)) {
            g_string_append(g_string_append_c(message, ' '), g_strchug(copy));
            continue;
        }
        if (!add_message(remarks, message, path, first_line, err))
            return false;
        g_string_assign(message, copy);
        first_line = line;
    }
    return add_message(remarks, message, path, first_line, err);
}

/*
 * A record's sentence is the values of its Args, joined. Each of those is a mapping whose first value is
 * text.
 */
struct record_reader {
    GString *sentence;
    unsigned depth, scalars; /* the scalars since the innermost mapping began */
    bool in_arguments;
};

static void read_event(struct record_reader *reader, const yaml_event_t *event)
{
    enum { RECORD = 1, ARGUMENT = 3 };
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
        reader->depth++;
        reader->scalars = 0;
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        reader->depth--;
        reader->scalars = 2;
    } else if (event->type == YAML_SCALAR_EVENT) {
        const char *value = (const char *)event->data.scalar.value;
        if (reader->depth == RECORD)
            reader->in_arguments = !strcmp(value, "Args");
        if (reader->depth == ARGUMENT && reader->in_arguments && reader->scalars == 1)
            g_string_append(reader->sentence, value);
        reader->scalars++;
    }
}

static bool parse_records(struct remarks *remarks, const char *path, const char *text, size_t size,
                          struct error *err)
{
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    g_autoptr(GString) sentence = g_string_new(NULL);
    struct record_reader reader = {.sentence = sentence};
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            ok = error_at(err, path, parser.problem_mark.line + 1, "not valid YAML: %s", parser.problem);
            break;
        }
        read_event(&reader, &event);
        if (reader.depth > YAML_DEPTH_LIMIT)
            ok = error_at(err, path, event.start_mark.line + 1, "nested deeper than the limit of %d",
                          YAML_DEPTH_LIMIT);
        if (event.type == YAML_DOCUMENT_END_EVENT) {
            ok = add_sentence(remarks, sentence->str, strstr(path, ".opt.ld.") || strstr(path, ".thin."),
                              path, event.start_mark.line + 1, err);
            g_string_truncate(sentence, 0);
        }
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

/* A record comes first, or after a comment or a code fence that a person has added. */
static bool is_yaml(const char *text, size_t size)
{
    static const char record[] = "--- !";
    size_t start = 0;
    while (start < size && g_ascii_isspace(text[start]))
        start++;
    const char *first = memmem(text, size, record, strlen(record));
    return first && (first == text + start || (strchr("#`", text[start]) && first[-1] == '\n'));
}

bool remarks_parse(struct remarks *remarks, const char *path, const char *text, size_t size,
                   struct error *err)
{
    if (!size)
        return true;
    if (memchr(text, '\0', size))
        return error_at(
            err, path, 0,
            "not UTF-8 text; remarks must be a build's messages or YAML, not UTF-16 or bitstream");
    size_t mark = file_mark_length(text, size);
    text += mark;
    size -= mark;
    return is_yaml(text, size) ? parse_records(remarks, path, text, size, err)
                               : parse_messages(remarks, path, text, size, err);
}

bool remarks_load(struct remarks *remarks, const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    return bytes && remarks_parse(remarks, path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}

void remarks_set_step(struct remarks *remarks, guint first, bool at_link)
{
    for (guint i = first; i < remarks->all->len; i++)
        remarks->all->at[i].at_link = at_link;
}

/*
 * "'f' not inlined into 'g' because too costly to inline (cost=95, threshold=45)", or
 * "... because it should never be inlined (cost=never): CAUSE".
 */
bool refusal_parse(const char *text, struct refusal *refusal)
{
    static const char into[] = " not inlined into '",
                      cost[] = "(cost=", never[] = "(cost=never): ", threshold[] = ", threshold=";
    const char *middle = strstr(text, into), *figures = middle ? strstr(middle, cost) : NULL;
    const char *opening = figures ? g_strrstr_len(text, middle - text, ": '") : NULL;
    const char *start = opening ? opening + 2 : strchr(text, '\'');
    const char *limit = figures ? strstr(figures, threshold) : NULL;
    if (!figures || start > middle)
        return false;
    *refusal = (struct refusal){.callee = start + 1, .caller = middle + strlen(into)};
    if (g_str_has_prefix(figures, never)) {
        refusal->cause = figures + strlen(never);
    } else if (limit) {
        refusal->cost = (int32_t)strtol(figures + strlen(cost), NULL, 10);
        refusal->threshold = (int32_t)strtol(limit + strlen(threshold), NULL, 10);
    }
    return refusal->cause || limit;
}
