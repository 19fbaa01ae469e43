/*
 * A description has a "name", the attributes of "every_node" and "every_edge", and "items". Each item has a
 * "kind" and "attributes", and refers to other items by their place in the list: to the "cluster" that holds
 * it, and for an edge to the nodes "from" and "to". Identifiers are serial numbers, so that no name from an
 * input is ever in one.
 */
#include "draw/graph.h"

#include <glib.h>
#include <stdbool.h>

/*
 * cgraph orders subgraphs by their ids, which by default are the addresses of their names and so differ
 * between runs. These callbacks number the names in the order of their first use instead. They give even ids,
 * as cgraph uses the odd ones for objects without a name.
 */
static long id_of_name(void *state, int kind, char *name, IDTYPE *id, int create)
{
    if (!name)
        return AgIdDisc.map(state, kind, NULL, id, create);
    *id = 2 * (IDTYPE)g_quark_from_string(name);
    return TRUE;
}

/*
 * cgraph reads a header before a name's first byte to see whether it is HTML, so the name must come from
 * agstrdup().
 */
static char *name_of_id(void *state G_GNUC_UNUSED, int kind G_GNUC_UNUSED, IDTYPE id)
{
    return id % 2 ? NULL : agstrdup(NULL, (char *)g_quark_to_string((GQuark)(id / 2)));
}

static void keep_id(void *state G_GNUC_UNUSED, int kind G_GNUC_UNUSED, IDTYPE id G_GNUC_UNUSED)
{
}

static Agraph_t *open_graph(const char *name)
{
    static Agiddisc_t ids; /* must outlive the graph */
    ids = AgIdDisc;
    ids.map = id_of_name;
    ids.print = name_of_id;
    ids.free = keep_id;
    return agopen((char *)name, Agdirected, &(Agdisc_t){.id = &ids});
}

struct drawing {
    Agraph_t *graph;
    json_t *items;
    void **objects; /* what each item has become so far */
};

/* NULL unless the key refers to an object of that kind. */
static void *referred(const struct drawing *drawing, const json_t *item, const char *key, int kind)
{
    const json_t *reference = json_object_get(item, key);
    size_t index = (size_t)json_integer_value(reference);
    void *object = reference && index < json_array_size(drawing->items) ? drawing->objects[index] : NULL;
    return object && agobjkind(object) == kind ? object : NULL;
}

static Agraph_t *holder_of(const struct drawing *drawing, const json_t *item)
{
    Agraph_t *cluster = referred(drawing, item, "cluster", AGRAPH);
    return cluster ? cluster : drawing->graph;
}

static void *make_graph(const struct drawing *drawing, const json_t *item G_GNUC_UNUSED)
{
    return drawing->graph;
}

static void *make_cluster(const struct drawing *drawing, const json_t *item G_GNUC_UNUSED)
{
    g_autofree char *name = g_strdup_printf("cluster_g_%d", agnsubg(drawing->graph));
    return agsubg(drawing->graph, name, TRUE);
}

static void *make_node(const struct drawing *drawing, const json_t *item)
{
    g_autofree char *name = g_strdup_printf("n%d", agnnodes(drawing->graph));
    return agnode(holder_of(drawing, item), name, TRUE);
}

static void *make_edge(const struct drawing *drawing, const json_t *item)
{
    Agnode_t *from = referred(drawing, item, "from", AGNODE), *to = referred(drawing, item, "to", AGNODE);
    return from && to ? agedge(holder_of(drawing, item), from, to, NULL, TRUE) : NULL;
}

/* In the order that they are made in, so that what an item refers to is there before it. */
static const struct kind {
    const char *name;
    void *(*make)(const struct drawing *drawing, const json_t *item);
} kinds[] = {{"graph", make_graph}, {"cluster", make_cluster}, {"node", make_node}, {"edge", make_edge}};

/* A value is a text, or {"html": text}. */
static bool set_attributes(Agraph_t *graph, void *object, json_t *attributes)
{
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        const json_t *value = json_object_iter_value(at);
        char *html = (char *)json_string_value(json_object_get(value, "html"));
        char *text = html ? agstrdup_html(graph, html) : (char *)json_string_value(value);
        if (!text)
            return false;
        agsafeset(object, (char *)json_object_iter_key(at), text, "");
    }
    return true;
}

static bool make_all(const struct drawing *drawing, const struct kind *kind)
{
    for (size_t i = 0; i < json_array_size(drawing->items); i++) {
        const json_t *item = json_array_get(drawing->items, i);
        if (g_strcmp0(json_string_value(json_object_get(item, "kind")), kind->name) != 0)
            continue;
        void *object = drawing->objects[i] = kind->make(drawing, item);
        if (!object || !set_attributes(drawing->graph, object, json_object_get(item, "attributes")))
            return false;
    }
    return true;
}

static void set_defaults(Agraph_t *graph, int kind, json_t *defaults)
{
    for (void *at = json_object_iter(defaults); at; at = json_object_iter_next(defaults, at))
        if (json_is_string(json_object_iter_value(at)))
            agattr(graph, kind, (char *)json_object_iter_key(at),
                   (char *)json_string_value(json_object_iter_value(at)));
}

Agraph_t *graph_from_description(json_t *description)
{
    const char *name = json_string_value(json_object_get(description, "name"));
    json_t *items = json_object_get(description, "items");
    if (!name || !json_is_array(items))
        return NULL;
    g_autofree void **objects = g_new0(void *, json_array_size(items) + 1);
    struct drawing drawing = {.graph = open_graph(name), .items = items, .objects = objects};
    set_defaults(drawing.graph, AGNODE, json_object_get(description, "every_node"));
    set_defaults(drawing.graph, AGEDGE, json_object_get(description, "every_edge"));
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        if (!make_all(&drawing, &kinds[k]))
            return NULL;
    return drawing.graph;
}
