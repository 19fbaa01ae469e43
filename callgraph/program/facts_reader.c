/*
 * Reads facts from JSON, one function at a time. Names are looked up when their module ends, and what points
 * into other modules when the file does.
 */
#include "callgraph/program/facts_reader.h"

#include "callgraph/program/facts_compact.h"

static bool has_probes(const struct program *program, struct span functions)
{
    for (uint32_t f = functions.first; f < span_end(functions); f++)
        for (uint32_t i = 0; i < program->functions[f].call_count; i++)
            if (program->functions[f].calls[i].place.probe)
                return true;
    return false;
}

/* Whether the importer made a module. Hand-written facts do not have both signatures and blocks. */
static bool was_imported(const struct program *program, struct span functions)
{
    for (uint32_t f = functions.first; f < span_end(functions); f++)
        if (program->functions[f].signature && program->functions[f].block_count)
            return true;
    return false;
}

/* A name that the module does not list is a declaration. This may move the functions. */
static uint32_t function_named(struct reader *r, const char *name)
{
    GHashTable *index = r->indexes->pdata[r->indexes->len - 1];
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(index, name));
    if (!found) {
        found = program_add_function(r->file.program, name) + 1;
        g_hash_table_insert(index, (char *)name, GUINT_TO_POINTER(found));
    }
    return found - 1;
}

static void read_entry(void *data, const json_t *members G_GNUC_UNUSED)
{
    struct reader *r = data;
    struct program *program = r->file.program;
    facts_at(&r->file, NONE, "module", r->indexes->len - 1);
    json_auto_t *object = json_stream_value(&r->stream);
    const char *name = program_text(program, field_text(&r->file.in, object, "name"));
    uint32_t id = program->function_count;
    if (!name)
        fields_fail(&r->file.in, "entry %u of \"functions\" needs a \"name\"",
                    program->modules[program->module_count - 1].functions.count);
    else if (function_named(r, name) != id)
        fields_fail(&r->file.in, "\"%s\" is listed twice in one module", name);
    else
        facts_read_function(r, id, object);
}

/*
 * Resolves a symbol in this module. In a copy, it starts as the function that the owner's module has under
 * that name.
 */
static void look_up(struct reader *r, bool copy, uint32_t *symbol)
{
    if (*symbol != NONE)
        *symbol =
            function_named(r, copy ? r->file.program->functions[*symbol].name : r->names->pdata[*symbol]);
}

static void look_up_body(struct reader *r, uint32_t id)
{
    const struct function function = r->file.program->functions[id];
    bool copy = function.owner != id;
    for (uint32_t i = 0; i < function.ref_count && !copy; i++)
        look_up(r, copy, &function.refs[i]);
    for (uint32_t i = 0; i < function.call_count; i++)
        look_up(r, copy, &function.body[i].callee);
    for (uint32_t i = 0; i < function.ref_count && copy; i++)
        look_up(r, copy, &function.refs[i]);
}

static void look_up_variants(struct reader *r, uint32_t id)
{
    const struct function function = r->file.program->functions[id];
    for (uint32_t v = 0; v < function.variant_count && function.owner == id; v++) {
        const struct variant *variant = &function.variants[v];
        for (uint32_t i = 0; i < variant->step_count && !variant->whole; i++) {
            struct step *step = &variant->steps[i];
            look_up(r, false, &step->callee);
            step->callee = step->callee == NONE ? function.body[step->call].callee : step->callee;
        }
    }
}

static void end_module(struct reader *r, struct span listed)
{
    for (uint32_t f = listed.first; f < span_end(listed) && !r->file.in.failed; f++)
        look_up_body(r, f);
    for (uint32_t f = listed.first; f < span_end(listed) && !r->file.in.failed; f++)
        look_up_variants(r, f);
    for (guint i = 0; i < r->prices->len; i++) {
        const struct call_price *price = &r->prices->at[i];
        if (!r->file.in.failed)
            facts_add_call_price(r, price);
        json_decref(price->object);
    }
    array_resize(r->prices, 0);
    g_ptr_array_set_size(r->names, 0);
}

static bool check_format(struct reader *r, const json_t *root)
{
    facts_at(&r->file, NONE, NULL, 0);
    return fields_check_format(&r->file.in, root, "inlinesim-facts", FACTS_VERSION);
}

static void read_module(void *data, const json_t *root)
{
    struct reader *r = data;
    struct program *program = r->file.program;
    /*
     * The version is checked early, since it explains a newer file better than an unknown field does. It may
     * also come after the modules.
     */
    if (json_object_get(root, "format") && json_object_get(root, "version") && !check_format(r, root))
        return;
    uint32_t id = program->module_count;
    struct module *module = program_add_module(program, "");
    g_ptr_array_add(r->indexes, g_hash_table_new(NULL, NULL));
    json_auto_t *object = json_stream_object(&r->stream, "functions", read_entry, r);
    end_module(r, module->functions);
    facts_at(&r->file, NONE, "module", r->indexes->len - 1);
    const char *unnamed = module->name;
    facts_set_usual(OF_MODULE, module);
    module->name = unnamed;
    module->probes = has_probes(program, module->functions);
    facts_read_fields(r, OF_MODULE, object, module);
    field_array(&r->file.in, object, "functions");
    if (!json_object_get(object, "outdated"))
        array_push(r->without_outdated, id);
}

static void resolve(struct reader *r, const struct reference *reference)
{
    struct function *functions = r->file.program->functions;
    facts_at(&r->file, reference->from, NULL, 0);
    uint32_t id = function_in(r, reference->module, reference->name);
    if (id == NONE)
        return;
    if (reference->step && functions[reference->from].body[reference->step->call].callee != NONE)
        fields_fail(&r->file.in, "only an indirect call can be given a callee here");
    else if (reference->step)
        reference->step->callee = id;
    else if (function_defined(&functions[id]))
        functions[reference->from].owner = functions[id].owner;
    else
        fields_fail(&r->file.in, "\"same_as\" must name a module that has its body");
}

static void read_root(struct reader *r)
{
    struct fields *in = &r->file.in;
    struct program *program = r->file.program;
    json_auto_t *root = json_stream_object(&r->stream, "modules", read_module, r);
    json_stream_end(&r->stream);
    if (!check_format(r, root) || !fields_expect(in, root, "format version comment modules"))
        return;
    if (!r->indexes->len)
        fields_fail(in, "expected a list of \"modules\"");
    for (guint i = 0;
         i < r->without_outdated->len && json_number_value(json_object_get(root, "version")) == 1; i++) {
        struct module *module = &program->modules[r->without_outdated->at[i]];
        module->outdated = was_imported(program, module->functions);
    }
    for (guint i = 0; i < r->references->len && !in->failed; i++)
        resolve(r, &r->references->at[i]);
    facts_settle(&r->file);
}

static bool read_json(struct facts_file file, struct json_stream stream)
{
    if (file_is_utf16(stream.text, stream.size))
        return error_at(file.in.err, file.in.path, 0, "the file is UTF-16; save it as UTF-8");
    g_autoptr(GPtrArray) indexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(ReferenceArray) references = array_new(ReferenceArray);
    g_autoptr(Uint32Array) without_outdated = array_new(Uint32Array);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(CallPriceArray) prices = array_new(CallPriceArray);
    struct reader r = {file, stream, indexes, references, without_outdated, names, prices};
    r.stream.in = &r.file.in;
    r.stream.at = file_mark_length(stream.text, stream.size);
    read_root(&r);
    return !r.file.in.failed;
}

bool facts_parse(struct program *program, const char *path, const char *text, size_t size, struct error *err)
{
    struct facts_file file = facts_file_start(program, path, err);
    return facts_are_compact(text, size) ? facts_unpack(&file, (const uint8_t *)text, size)
                                         : read_json(file, (struct json_stream){.text = text, .size = size});
}

bool facts_read(struct program *program, struct file_stream *file, struct error *err)
{
    const struct json_stream stream = {
        .file = file, .text = (const char *)file->bytes->data, .size = file->bytes->len};
    if (!facts_are_compact(stream.text, stream.size))
        return read_json(facts_file_start(program, file->path, err), stream);
    return file_read_rest(file, COMPACT_SIZE_LIMIT, err) &&
           facts_parse(program, file->path, (const char *)file->bytes->data, file->bytes->len, err);
}
