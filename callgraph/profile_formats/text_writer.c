/* Writes LLVM's text sample profile. */
#include "callgraph/profile_formats/writer.h"
#include "callgraph/support/file.h"

#include <inttypes.h>
#include <string.h>

static void indent(GString *out, size_t depth)
{
    g_string_set_size(out, out->len + depth);
    memset(out->str + out->len - depth, ' ', depth);
}

static void start_line(GString *out, size_t depth, uint64_t location)
{
    indent(out, depth);
    profile_append_location(out, location);
    /* LLVM takes so large an offset only with a discriminator. */
    bool dotted = location_offset(location) > UINT16_MAX && !location_discriminator(location);
    g_string_append(out, dotted ? ".0: " : ": ");
}

static int hottest_target_first(const void *left, const void *right)
{
    const struct target *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->name, b->name);
}

static void write_targets(GString *out, const struct profile *profile, struct span list)
{
    if (!list.count)
        return;
    g_autofree struct target *targets =
        g_memdup2(&profile->targets[list.first], list.count * sizeof *targets);
    qsort(targets, list.count, sizeof *targets, hottest_target_first);
    for (uint32_t i = 0; i < list.count; i++)
        g_string_append_printf(out, " %s:%" PRIu64, profile->names[targets[i].name].text, targets[i].count);
}

static void write_records(GString *out, const struct profile *profile, struct span records, size_t depth)
{
    for (uint32_t r = records.first; r < span_end(records); r++) {
        start_line(out, depth, profile->records[r].location);
        g_string_append_printf(out, "%" PRIu64, profile->records[r].count);
        write_targets(out, profile, profile->records[r].targets);
        g_string_append_c(out, '\n');
    }
}

static void write_metadata(GString *out, const struct profile *profile, const struct context *context,
                           size_t depth)
{
    if (profile->probe_based) {
        indent(out, depth);
        g_string_append_printf(out, "!CFGChecksum: %" PRIu64 "\n", context->checksum);
    }
    if (context->attributes) {
        indent(out, depth);
        g_string_append_printf(out, "!Attributes: %u\n", context->attributes);
    }
}

/* Walks the inlinees depth-first. Siblings are neighbours in the array, so it needs no stack. */
static void write_body(GString *out, const struct profile *profile, const struct context *top)
{
    const struct context *context = top;
    for (size_t depth = 1;;) {
        write_records(out, profile, context->records, depth);
        if (context->children.count && !profile->context_sensitive) {
            context = &profile->contexts[context->children.first];
            depth++;
        } else {
            for (;; context = &profile->contexts[context->parent], depth--) {
                write_metadata(out, profile, context, depth);
                if (context == top)
                    return;
                if (context + 1 < &profile->contexts[span_end(profile->contexts[context->parent].children)])
                    break;
            }
            context++;
        }
        start_line(out, depth - 1, context->location);
        g_string_append_printf(out, "%s:%" PRIu64 "\n", profile->names[context->name].text, context->total);
    }
}

GString *profile_write_text(const struct profile *profile)
{
    GString *out = g_string_new(NULL);
    g_autoptr(Uint32Array) tops = profile_top_contexts(profile, true);
    for (guint i = 0; i < tops->len; i++) {
        uint32_t id = tops->at[i];
        const struct context *context = &profile->contexts[id];
        g_string_append(out, profile->context_sensitive ? "[" : "");
        profile_append_context(out, profile, id);
        g_string_append_printf(out, "%s:%" PRIu64 ":%" PRIu64 "\n", profile->context_sensitive ? "]" : "",
                               context->total, context->head);
        write_body(out, profile, context);
    }
    return out;
}

static bool fits_anywhere(const char *name)
{
    return *name && !g_ascii_isspace(*name) && !strchr(name, '\n');
}

static bool fits_context(const struct profile *profile, const struct context *context)
{
    const char *name = profile->names[context->name].text;
    if (!fits_anywhere(name))
        return false;
    if (profile->context_sensitive)
        return !strchr(name, ':') && !strstr(name, " @ ") && !g_str_has_prefix(name, "@ ");
    if (context->parent == ROOT_CONTEXT)
        return *name != '[' && *name != '#' && !file_mark_length(name, strlen(name));
    return profile_name_is_hash(profile, context->name) || !g_ascii_isdigit(*name);
}

/* A target's name would end at any ":NUMBER " inside it. */
static bool fits_target(const char *name)
{
    for (const char *colon = name; (colon = strchr(colon, ':')); colon++) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits && colon[digits + 1] == ' ')
            return false;
    }
    return fits_anywhere(name);
}

bool profile_fits_text(const struct profile *profile, struct error *err)
{
    uint32_t unfit = NONE;
    for (uint32_t i = 1; i < profile->context_count; i++)
        if (!fits_context(profile, &profile->contexts[i]))
            unfit = MIN(unfit, profile->contexts[i].name);
    for (uint32_t i = 0; i < profile->target_count; i++)
        if (!fits_target(profile->names[profile->targets[i].name].text))
            unfit = MIN(unfit, profile->targets[i].name);
    return unfit == NONE ||
           error_at(err, profile->path, 0, "the text format cannot hold the name \"%.200s\"; write extbinary",
                    profile->names[unfit].text);
}
