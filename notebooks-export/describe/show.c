#include "notebooks-export/describe/show.h"

#include "callgraph/profile_formats/writer.h"
#include "notebooks-export/results/run.h"

static const char *const formats[] = {
    [PROFILE_TEXT] = "text", [PROFILE_RAW_BINARY] = "binary", [PROFILE_EXTBINARY] = "extbinary"};

static const struct {
    const char *word, *advice;
} problems[MISMATCH_KINDS] = {
    [MISMATCH_MISSING] = {"missing",
                          "The program has no such function. Give the file that defines it with --program; "
                          "if it was renamed or removed, record the profile again."},
    [MISMATCH_DECLARED] = {"declared",
                           "The program only calls it. Give the file that defines it with --program, "
                           "unless it is in a library that you do not build."},
    [MISMATCH_CHECKSUM] = {"checksum", "Its control flow changed after the profile was recorded: record it "
                                       "again. Meanwhile LLVM matches its "
                                       "calls anew by their callees, or skips it with salvage-stale=0. That "
                                       "does not find the calling contexts "
                                       "of a profile that is not nested."},
    [MISMATCH_UNIQUE_HASH] =
        {"unique-hash", "The names differ only in .__uniq., a hash of the source's path. Compile by the same "
                        "path as the profiled build, and with -funique-internal-linkage-names in both."},
    [MISMATCH_SUFFIX] =
        {"suffix",
         "LLVM cuts this function's suffix before it looks for a profile. If that is .__uniq. and the "
         "names are hashed, `inlinesim convert --program` writes a profile that keeps it."},
    [MISMATCH_NO_PROBES] = {"no-probes",
                            "The profile has pseudo probes and this code has none. Compile it with "
                            "-fpseudo-probe-for-profiling."},
};

/* A count stays exact up to Jansson's largest integer, and only beyond that becomes a double. */
static json_t *json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

static json_t *json_share(uint64_t part, uint64_t whole)
{
    return json_figure(whole ? (double)part / (double)whole : 0);
}

static const char *layout_of(const struct profile *profile)
{
    if (profile->context_sensitive)
        return "context-sensitive";
    return profile->context_count > span_end(profile->contexts[ROOT_CONTEXT].children) ? "nested" : "flat";
}

static json_t *sections_json(const struct profile *profile)
{
    json_t *rows = json_array();
    for (guint i = 0; i < profile->sections->len; i++) {
        const struct profile_section *section = &profile->sections->at[i];
        json_array_append_new(
            rows, json_pack("{ss so so so so sb}", "name", section->name ? section->name : "unknown", "type",
                            json_count(section->type), "offset", json_count(section->offset), "bytes",
                            json_count(section->size), "unpacked_bytes", json_count(section->unpacked_size),
                            "compressed", section->compressed));
    }
    return rows;
}

static json_t *percentiles_json(const struct summary *used, const struct summary *computed)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < used->entry_count; i++) {
        struct summary_entry entry = used->entries[i], apart = summary_at(&computed[0], entry.cutoff),
                             merged = summary_at(&computed[1], entry.cutoff);
        json_array_append_new(
            rows, json_pack("{so so so so so so so}", "percentile",
                            json_figure(entry.cutoff * 100.0 / (double)CUTOFF_SCALE), "min_count",
                            json_count(entry.min_count), "counts", json_count(entry.counts),
                            "merged_min_count", json_count(merged.min_count), "merged_counts",
                            json_count(merged.counts), "unmerged_min_count", json_count(apart.min_count),
                            "unmerged_counts", json_count(apart.counts)));
    }
    return rows;
}

static json_t *function_label(const struct profile *profile, uint32_t name)
{
    return json_pack("{so}", "name", json_text(profile->names[name].text));
}

static json_t *context_label(const struct profile *profile, uint32_t id)
{
    const struct context *context = &profile->contexts[id];
    g_autoptr(GString) text = g_string_new(NULL);
    profile_append_context(text, profile, id);
    json_t *frames = json_array();
    for (; id != ROOT_CONTEXT; id = profile->contexts[id].parent)
        json_array_append_new(frames, json_text(profile->names[profile->contexts[id].name].text));
    return json_pack("{so so so}", "context", json_text(text->str), "frames", frames, "entries",
                     json_count(context->entry));
}

static json_t *depth_label(const struct profile *profile G_GNUC_UNUSED, uint32_t depth)
{
    return json_pack("{so}", "depth", json_count(depth));
}

static json_t *shares_json(const struct profile *profile, const SampleShareArray *shares, uint64_t whole,
                           json_t *(*label)(const struct profile *, uint32_t))
{
    json_t *rows = json_array();
    for (guint i = 0; i < shares->len; i++) {
        const struct sample_share *share = &shares->at[i];
        json_t *row = label(profile, share->id);
        json_object_set_new(row, "samples", json_count(share->samples));
        json_object_set_new(row, "share", json_share(share->samples, whole));
        if (label != context_label)
            json_object_set_new(row, "contexts", json_count(share->contexts));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *profile_view_json(const struct profile *profile, const struct statistics *statistics,
                          const struct rules *rules)
{
    const SampleShareArray *depths = statistics->depths;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"schema", json_integer(RESULT_SCHEMA)},
        {"kind", json_string("show")},
        {"profile", json_text(profile->path)},
        {"format", json_string(formats[profile->format])},
        {"layout", json_string(layout_of(profile))},
        {"probe_based", json_boolean(profile->probe_based)},
        {"preinlined", json_boolean(profile->preinlined)},
        {"partial", json_boolean(profile->partial)},
        {"fs_discriminators", json_boolean(profile->fs_discriminators)},
        {"hashed_names", json_boolean(profile->hashed_names)},
        {"unknown_names", json_count(statistics->hashes)},
        {"symbols", json_count(profile->symbols ? g_hash_table_size(profile->symbols) : 0)},
        {"vtable_counts", json_count(profile->vtable_counts)},
        {"vtable_samples", json_count(profile->vtable_samples)},
        {"functions", json_count(statistics->functions)},
        {"contexts", json_count(statistics->contexts)},
        {"max_depth", json_count(depths->len ? depths->at[depths->len - 1].id : 0)},
        {"summary_stored", json_boolean(rules->summary == &profile->stored_summary)},
        {"total_count", json_count(rules->summary->total)},
        {"hot_count", json_count(rules->hot_count)},
        {"cold_count", json_count(rules->cold_count)},
        {"max_count", json_count(rules->summary->max_count)},
        {"max_function_count", json_count(rules->summary->max_function_count)},
        {"summary_counts", json_count(rules->summary->counts)},
        {"summary_functions", json_count(rules->summary->functions)},
        {"sections", sections_json(profile)},
        {"percentiles", percentiles_json(rules->summary, statistics->summaries)},
        {"hottest_functions",
         shares_json(profile, statistics->hottest_functions, statistics->samples, function_label)},
        {"hottest_contexts",
         shares_json(profile, statistics->hottest_contexts, statistics->samples, context_label)},
        {"depths", shares_json(profile, depths, statistics->samples, depth_label)},
        {"match", json_null()},
    };
    json_t *view = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(view, fields[i].key, fields[i].value);
    return view;
}

static json_t *salvage_json(const struct graph *graph)
{
    const struct salvage *salvage = &graph->salvage;
    if (!salvage->options.moved)
        return json_null();
    uint64_t calls = count_add(salvage->calls.lost, salvage->calls.recovered);
    return json_pack("{so so so so so}", "moved_sites",
                     json_count(salvage->sites.lost + salvage->sites.recovered), "recovered_sites",
                     json_count(salvage->sites.recovered), "moved_calls", json_count(calls), "recovered",
                     json_share(salvage->calls.recovered, calls), "renamed_functions",
                     json_count(salvage->renamed_functions));
}

json_t *profile_view_match(const struct graph *graph, const MismatchArray *mismatches)
{
    json_t *rows = json_array();
    for (guint i = 0; i < mismatches->len; i++) {
        const struct mismatch *each = &mismatches->at[i];
        json_t *counterpart =
            each->function == NONE ? json_null() : json_text(graph->program->functions[each->function].name);
        json_array_append_new(
            rows, json_pack("{so ss so so so ss}", "name", json_text(graph->profile->names[each->name].text),
                            "problem", problems[each->kind].word, "samples", json_count(each->samples),
                            "share", json_share(each->samples, graph->samples), "in_program", counterpart,
                            "advice", problems[each->kind].advice));
    }
    return json_pack("{ss so so so so so}", "facts", result_facts_words[graph->program->source], "samples",
                     json_count(graph->samples), "matched_samples", json_count(graph->matched_samples),
                     "matched",
                     graph->samples ? json_share(graph->matched_samples, graph->samples) : json_integer(1),
                     "salvage", salvage_json(graph), "unmatched", rows);
}
