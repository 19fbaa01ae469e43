#include "callgraph/remarks.h"

#include "callgraph/support/file.h"

#include <string.h>
#include <yaml.h>

/* A record nests four deep. libyaml's time grows with the square of the depth. */
enum { YAML_DEPTH_LIMIT = 32 };

struct remarks remarks_new(void)
{
    return (struct remarks){ARRAY_OF(struct remark), g_string_chunk_new(1 << 16)};
}

void remarks_clear(struct remarks *remarks)
{
    g_array_unref(remarks->all);
    g_string_chunk_free(remarks->strings);
}

static const char *between(struct remarks *remarks, const char *start, const char *end)
{
    return g_string_chunk_insert_len(remarks->strings, start, end - start);
}

/* "'CALLEE' inlined into 'CALLER' to match profiling context with (cost=C, threshold=T) at callsite CHAIN;"
 */
static bool add_sentence(struct remarks *remarks, const char *text, const char *path, size_t line,
                         struct error *err)
{
    static const char into[] = "' inlined into '", context[] = "' to match profiling context",
                      site[] = " at callsite ";
    const char *middle = strstr(text, into), *after = middle ? strstr(middle, context) : NULL;
    if (!after)
        return true;
    const char *opening = g_strrstr_len(text, middle - text, ": '"), *chain = strstr(after, site);
    const char *start = opening ? opening + 2 : strchr(text, '\''), *end = chain ? strrchr(chain, ';') : NULL;
    if (start >= middle || !end || after < middle + strlen(into))
        return error_at(err, path, line, "this remark is cut short, or broken over lines");

    struct remark remark = {between(remarks, start + 1, middle),
                            between(remarks, middle + strlen(into), after),
                            between(remarks, chain + strlen(site), end), .priced = false};
    const char *cost = strstr(after, "(cost="), *threshold = strstr(after, ", threshold=");
    if (cost && threshold) {
        remark.priced = true;
        remark.cost = g_ascii_strtoll(cost + strlen("(cost="), NULL, 10);
        remark.threshold = g_ascii_strtoll(threshold + strlen(", threshold="), NULL, 10);
    }
    g_array_append_val(remarks->all, remark);
    return true;
}

static bool parse_messages(struct remarks *remarks, const char *path, const char *text, size_t size,
                           struct error *err)
{
    size_t line = 1;
    for (const char *at = text, *end = text + size; at < end; line++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        stop = stop ? stop : end;
        g_autofree char *copy = g_strndup(at, (size_t)(stop - at));
        g_auto(GStrv) parts = g_strsplit(copy, "\r", -1); /* Some files end their lines with this alone. */
        for (char **part = parts; *part; part++)
            if (!add_sentence(remarks, *part, path, line, err))
                return false;
        at = stop + 1;
    }
    return true;
}

/* A record's sentence is the values of its Args, joined. Each of those is a mapping whose first value is
 * text. */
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
            ok = add_sentence(remarks, sentence->str, path, event.start_mark.line + 1, err);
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
    return (is_yaml(text + mark, size - mark) ? parse_records : parse_messages)(remarks, path, text + mark,
                                                                                size - mark, err);
}
