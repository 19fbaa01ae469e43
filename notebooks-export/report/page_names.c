#include "notebooks-export/report/page_names.h"

#include "callgraph/support/pair_map.h"
#include "notebooks-export/report/overview_rows.h"
#include "sim/analysis/frames.h"

enum { LONGEST_NAME = 2000, LONGEST_CHAIN = 100 };

struct page_names page_names_start(json_t *data, const struct graph *graph, bool raw)
{
    struct page_names names = {graph,
                               raw,
                               json_array(),
                               json_array(),
                               json_array(),
                               g_hash_table_new(g_str_hash, g_str_equal),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               pair_map_new()};
    json_object_update_new(
        data, json_pack("{so so so}", "names", names.names, "texts", names.texts, "frames", names.frames));
    return names;
}

void page_names_clear(struct page_names *names)
{
    g_hash_table_unref(names->name_indexes);
    g_hash_table_unref(names->text_indexes);
    g_hash_table_unref(names->frame_indexes);
}

static json_t *spelling(const char *text, const char *same_as)
{
    if (!g_strcmp0(text, same_as))
        return json_string("");
    if (g_utf8_strlen(text, -1) <= LONGEST_NAME)
        return json_string(text);
    return json_sprintf("%.*s...", (int)(g_utf8_offset_to_pointer(text, LONGEST_NAME) - text), text);
}

static int page_name(struct page_names *names, const char *name)
{
    int known = GPOINTER_TO_INT(g_hash_table_lookup(names->name_indexes, name));
    if (known)
        return known - 1;
    g_autofree char *plain = names->raw ? NULL : name_plain(name);
    g_autofree char *brief = readable_name(plain ? name_tail(plain) : name, true),
                    *qualified = readable_name(plain ? plain : name, true),
                    *full = readable_name(name, names->raw), *symbol = readable_name(name, true);
    json_array_append_new(names->names, json_pack("[oooo]", spelling(brief, NULL), spelling(qualified, brief),
                                                  spelling(full, qualified), spelling(symbol, full)));
    g_hash_table_insert(names->name_indexes, (char *)name, GSIZE_TO_POINTER(json_array_size(names->names)));
    return (int)json_array_size(names->names) - 1;
}

int page_function(struct page_names *names, uint32_t function)
{
    const struct graph *graph = names->graph;
    return page_name(names, function == NONE
                                ? INDIRECT_NAME
                                : graph->program->functions[graph->functions[function].body].name);
}

int page_profile_name(struct page_names *names, uint32_t name)
{
    uint32_t home = names->graph->home[name];
    return home == NONE ? page_name(names, names->graph->profile->names[name].text)
                        : page_function(names, home);
}

int page_text(struct page_names *names, const char *text)
{
    int known = text ? GPOINTER_TO_INT(g_hash_table_lookup(names->text_indexes, text)) : 0;
    if (known || !text)
        return known - 1;
    g_autofree char *readable = readable_name(text, true);
    json_array_append_new(names->texts, spelling(readable, NULL));
    g_hash_table_insert(names->text_indexes, g_strdup(text), GSIZE_TO_POINTER(json_array_size(names->texts)));
    return (int)json_array_size(names->texts) - 1;
}

int page_frame(struct page_names *names, const struct plan *plan, uint32_t site)
{
    g_autoptr(FrameArray) frames = site_frames(plan, site, LONGEST_CHAIN);
    int outer = -1;
    for (guint i = frames->len; i-- > 0;) {
        const struct frame *frame = &frames->at[i];
        int name = page_name(names, frame->function);
        uint64_t location = graph_location(names->graph, frame->place);
        uint64_t key = (uint64_t)(outer + 1) << 32 | (uint32_t)name;
        uint32_t known = pair_map_get(names->frame_indexes, key, location);
        if (known == NONE) {
            known = (uint32_t)json_array_size(names->frames);
            pair_map_set(names->frame_indexes, key, location, known);
            json_array_append_new(names->frames, json_pack("[iio]", outer, name, json_location(location)));
        }
        outer = (int)known;
    }
    return outer;
}
