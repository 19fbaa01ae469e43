/*
 * Reads the compact form of facts, which facts_compact.h describes. Its hash only catches accidental damage,
 * so every number is still checked.
 */
#include "callgraph/profile/profile.h"
#include "callgraph/program/facts_compact.h"
#include "callgraph/support/byte_cursor.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The facts that the bits of a record's mask stand for in this file. */
struct columns {
    const struct fact *facts[MOST_FACTS];
    uint32_t count;
    bool alike; /* Whether any fact of the table takes its default from another. */
};

struct unpacker {
    struct facts_file *file;
    struct byte_cursor cursor;
    const char **texts;
    uint32_t *symbols; /* for each text, the latest function of that name, plus one */
    uint32_t text_count;
    uint32_t module_start;     /* the first function of the module being read */
    uint32_t functions_needed; /* how many the file must have, for its owners and callees to be among them */
    size_t written_out;        /* the bytes that the file would take if it shared nothing */
    SizeArray *descriptions;   /* where that of each definition starts */
    Uint32Array *names;        /* the text of each function of the file */
    struct columns columns[FACT_RECORDS];
    struct scope usual_scope;
    struct call_entry usual_call;
    struct variant usual_variant;
};

static uint32_t get_below(struct unpacker *u, uint64_t end)
{
    uint64_t number = cursor_uleb128(&u->cursor);
    return number < end ? (uint32_t)number : cursor_fail(&u->cursor, "a number is out of range");
}

/* Each element takes a byte at least, so a false length cannot ask for much memory. */
static uint32_t get_length(struct unpacker *u)
{
    return get_below(u, MIN(cursor_left(&u->cursor), NONE));
}

static const char *get_text(struct unpacker *u)
{
    return u->texts[get_below(u, u->text_count + 1)];
}

static uint32_t symbol_named(struct unpacker *u, uint32_t text)
{
    if (u->symbols[text] <= u->module_start)
        cursor_fail(&u->cursor, "a function is not in its module");
    return u->symbols[text] - 1;
}

static uint32_t get_symbol(struct unpacker *u)
{
    return symbol_named(u, get_below(u, u->text_count + 1));
}

/* The function may come later in the file, so the number is checked at the end. */
static uint32_t function_numbered(struct unpacker *u, uint32_t number)
{
    u->functions_needed = MAX(u->functions_needed, number + 1);
    return u->file->first_function + number;
}

static union fact_value get_value(struct unpacker *u, const struct fact *fact)
{
    if (fact->type == FACT_TEXT)
        return (union fact_value){.text = get_text(u)};
    uint64_t bits = cursor_uleb128(&u->cursor);
    int64_t number = (int64_t)(fact->low < 0 ? (bits >> 1) ^ -(bits & 1) : bits);
    if ((number < fact->low || number > fact->high) && fact->type != FACT_DECIMAL)
        number = cursor_fail(&u->cursor, "a number is out of range");
    return (union fact_value){number};
}

/* `record` must hold its defaults already. */
static void get_record(struct unpacker *u, enum fact_record kind, void *record)
{
    const struct columns *columns = &u->columns[kind];
    uint64_t mask = cursor_uleb128(&u->cursor), given = 0;
    if (columns->count < MOST_FACTS && mask >> columns->count)
        mask = cursor_fail(&u->cursor, "a record has a field that the file does not name");
    for (; mask; mask &= mask - 1) {
        const struct fact *fact = columns->facts[__builtin_ctzll(mask)];
        fact_set(fact, record, get_value(u, fact));
        given |= columns->alike ? (uint64_t)1 << (fact - fact_tables[kind].facts) : 0;
    }
    if (columns->alike)
        facts_set_alike(kind, record, given);
}

static void get_blocks(struct unpacker *u, struct function *function)
{
    function->block_count = get_length(u);
    function->location_count = get_length(u);
    function->blocks = g_new(struct block, function->block_count);
    function->locations = g_new(uint64_t, function->location_count);
    uint32_t at = 0;
    for (uint32_t b = 0; b < function->block_count; b++) {
        struct block *block = &function->blocks[b];
        block->size = get_below(u, SIZE_LIMIT);
        for (int level = 0; level < MEASURED_LEVELS; level++)
            block->work[level] = function->has_work ? (uint16_t)get_below(u, UINT16_MAX + 1) : 0;
        block->locations = (struct span){at, get_below(u, (uint64_t)function->location_count - at + 1)};
        for (; at < span_end(block->locations); at++) {
            uint64_t offset = cursor_uleb128(&u->cursor);
            if (offset >> 1 >= NONE)
                cursor_fail(&u->cursor, "a number is out of range");
            function->locations[at] =
                location_make((uint32_t)(offset >> 1), offset & 1 ? get_below(u, NONE) : 0);
        }
    }
    function->location_count = at;
}

static void get_jumps(struct unpacker *u, struct function *function)
{
    if (function->jump_count > cursor_left(&u->cursor))
        function->jump_count = cursor_fail(&u->cursor, "a number is out of range");
    function->jumps = g_new(struct jump, function->jump_count);
    for (uint32_t i = 0; i < function->jump_count; i++) {
        function->jumps[i].from = get_below(u, function->block_count);
        function->jumps[i].to = get_below(u, function->block_count);
    }
}

static void get_calls(struct unpacker *u, struct function *function)
{
    function->call_count = get_length(u);
    function->calls = g_new(struct call, function->call_count);
    function->body = g_new(struct step, function->call_count);
    for (uint32_t i = 0; i < function->call_count; i++) {
        struct call_entry entry = u->usual_call;
        get_record(u, OF_CALL, &entry);
        uint32_t callee = get_below(u, u->text_count + 1);
        entry.step.call = i;
        entry.step.callee = callee ? symbol_named(u, callee) : NONE;
        function->calls[i] = entry.call;
        function->body[i] = entry.step;
    }
}

static struct feed_list get_feeds(struct unpacker *u)
{
    uint32_t count = get_length(u);
    struct feed_list feeds = {count ? g_new(struct feed, count) : NULL, count};
    for (uint32_t i = 0; i < count; i++) {
        feeds.all[i].feeder = get_below(u, NONE);
        feeds.all[i].call = get_below(u, NONE);
        feeds.all[i].variant = get_below(u, NONE);
    }
    return feeds;
}

static void get_step(struct unpacker *u, const struct function *function, struct step *step)
{
    step->call = get_below(u, function->call_count);
    step->variant = get_below(u, NONE);
    step->block = get_below(u, NONE);
    uint32_t flags = get_below(u, STEP_NUMBERED + STEP_NAMED);
    step->invoke = flags & STEP_INVOKE;
    step->dead_end = flags & STEP_DEAD_END;
    if (flags & STEP_NUMBERED)
        step->callee = function_numbered(u, get_below(u, NONE));
    else
        step->callee = flags & STEP_NAMED ? get_symbol(u) : function->body[step->call].callee;
}

static void get_variants(struct unpacker *u, struct function *function)
{
    function->variant_count = get_length(u);
    function->variants = g_new(struct variant, function->variant_count);
    if (function_defined(function) != (function->variant_count > 0))
        cursor_fail(&u->cursor, "only a defined function has variants, and it has one at least");
    for (uint32_t v = 0; v < function->variant_count; v++) {
        struct variant *variant = &function->variants[v];
        *variant = u->usual_variant;
        get_record(u, OF_VARIANT, variant);
        variant->feeds = get_feeds(u);
        variant->step_count = variant->whole ? function->call_count : get_below(u, function->call_count + 1);
        variant->steps = variant->whole ? function->body : g_new(struct step, variant->step_count);
        for (uint32_t i = 0; i < variant->step_count && !variant->whole; i++)
            get_step(u, function, &variant->steps[i]);
    }
}

static void get_description(struct unpacker *u, struct function *function)
{
    facts_set_usual(OF_FUNCTION, function);
    get_record(u, OF_FUNCTION, function);
    u->usual_scope.place.file = u->usual_call.call.place.file = get_text(u);
    function->ref_count = get_length(u);
    function->refs = g_new(uint32_t, function->ref_count);
    for (uint32_t i = 0; i < function->ref_count; i++)
        function->refs[i] = get_symbol(u);
    get_blocks(u, function);
    get_jumps(u, function);
    function->scope_count = get_length(u);
    function->scopes = g_new(struct scope, function->scope_count);
    for (uint32_t i = 0; i < function->scope_count; i++) {
        function->scopes[i] = u->usual_scope;
        get_record(u, OF_SCOPE, &function->scopes[i]);
    }
    get_calls(u, function);
    get_variants(u, function);
    function->feeds = get_feeds(u);
    function->invoked = get_below(u, NONE);
}

static void get_described(struct unpacker *u, struct function *function)
{
    size_t start = cursor_offset(&u->cursor);
    get_description(u, function);
    uint32_t owner = get_below(u, function_defined(function) ? 1 : NONE);
    if (owner)
        function->owner = function_numbered(u, owner - 1);
    if (function_defined(function))
        array_push(u->descriptions, start);
}

static void get_repeated(struct unpacker *u, struct function *function)
{
    uint32_t number = get_below(u, u->descriptions->len);
    if (u->cursor.fault)
        return;
    const uint8_t *next = u->cursor.at, *start = u->cursor.start + u->descriptions->at[number];
    u->cursor.at = start;
    get_description(u, function);
    u->written_out += (size_t)(u->cursor.at - start);
    u->cursor.at = u->cursor.fault ? u->cursor.end : next;
}

/* The function of this module that has the name of another module's. */
static uint32_t namesake(struct unpacker *u, uint32_t function)
{
    return function == NONE ? NONE : symbol_named(u, u->names->at[function - u->file->first_function]);
}

static void get_copy(struct unpacker *u, uint32_t id)
{
    struct function *copy = &u->file->program->functions[id];
    copy->linkage = get_below(u, LINKAGE_DECLARED);
    uint32_t owner = u->file->first_function + get_below(u, u->module_start - u->file->first_function);
    if (u->cursor.fault)
        return;
    facts_at(u->file, id, NULL, 0);
    facts_copy_function(u->file, id, owner);
    for (uint32_t i = 0; i < copy->call_count; i++)
        copy->body[i].callee = namesake(u, copy->body[i].callee);
    for (uint32_t i = 0; i < copy->ref_count; i++)
        copy->refs[i] = namesake(u, copy->refs[i]);
    u->written_out += (size_t)copy->call_count + copy->ref_count;
}

static bool is_sound(const struct unpacker *u)
{
    return !u->cursor.fault && !u->file->in.failed;
}

static void get_names(struct unpacker *u)
{
    for (uint32_t left = get_length(u); left && is_sound(u); left--) {
        uint32_t text = get_below(u, u->text_count + 1);
        if (!text || u->symbols[text] > u->module_start)
            cursor_fail(&u->cursor, "a function has no name of its own");
        u->symbols[text] = program_add_function(u->file->program, NULL) + 1;
        u->file->program->functions[u->symbols[text] - 1].name = u->texts[text];
        array_push(u->names, text);
    }
}

static void get_module(struct unpacker *u)
{
    struct program *program = u->file->program;
    struct module *module = program_add_module(program, NULL);
    facts_set_usual(OF_MODULE, module);
    get_record(u, OF_MODULE, module);
    if (!module->name)
        cursor_fail(&u->cursor, "a module has no name");
    u->module_start = program->function_count;
    get_names(u);
    for (uint32_t f = u->module_start; f < program->function_count && is_sound(u); f++) {
        enum entry_kind kind = get_below(u, ENTRY_COPY + 1);
        if (kind == ENTRY_COPY)
            get_copy(u, f);
        else if (kind == ENTRY_REPEATED)
            get_repeated(u, &program->functions[f]);
        else
            get_described(u, &program->functions[f]);
        if (u->written_out > COMPACT_SIZE_LIMIT)
            fields_fail(&u->file->in,
                        "with its shared bodies written out, it is larger than the limit of %zu MB",
                        COMPACT_SIZE_LIMIT >> 20);
    }
}

static void get_texts(struct unpacker *u)
{
    u->text_count = get_length(u);
    u->texts = g_new0(const char *, (size_t)u->text_count + 1);
    u->symbols = g_new0(uint32_t, (size_t)u->text_count + 1);
    for (uint32_t i = 1; i <= u->text_count && is_sound(u); i++) {
        size_t length = strnlen((const char *)u->cursor.at, cursor_left(&u->cursor));
        u->texts[i] = program_text(u->file->program, (const char *)cursor_take(&u->cursor, length + 1));
    }
}

static void get_columns(struct unpacker *u, enum fact_record kind)
{
    struct columns *columns = &u->columns[kind];
    columns->count = get_below(u, MOST_FACTS + 1);
    for (uint32_t i = 0; i < columns->count && is_sound(u); i++) {
        const char *key = get_text(u);
        columns->facts[i] = key ? fact_named(kind, key) : NULL;
        if (!key)
            cursor_fail(&u->cursor, "a field has no name");
        else if (!columns->facts[i])
            fields_fail(&u->file->in, "the field \"%s\" needs a newer inlinesim", key);
    }
    for (uint32_t i = 0; i < fact_tables[kind].count; i++)
        columns->alike |= fact_tables[kind].facts[i].like != NULL;
}

static void get_program(struct unpacker *u)
{
    facts_set_usual(OF_VARIANT, &u->usual_variant);
    get_texts(u);
    for (int kind = 0; kind < FACT_RECORDS; kind++)
        get_columns(u, (enum fact_record)kind);
    uint32_t count = get_length(u);
    for (uint32_t m = 0; m < count && is_sound(u); m++)
        get_module(u);
    if (!count || cursor_left(&u->cursor) ||
        u->functions_needed > u->file->program->function_count - u->file->first_function)
        cursor_fail(&u->cursor, "its parts do not add up");
}

static void check_header(struct fields *in, struct byte_cursor *cursor)
{
    cursor_take(cursor, COMPACT_MAGIC_SIZE);
    uint64_t version = cursor_fixed(cursor, 1), size = cursor_fixed(cursor, sizeof size),
             hash = cursor_fixed(cursor, sizeof hash);
    if (version > COMPACT_VERSION)
        fields_fail(in, "compact facts of version %u need a newer inlinesim; this one reads up to %d",
                    (unsigned)version, COMPACT_VERSION);
    else if (cursor->fault || size > cursor_left(cursor))
        fields_fail(in, "the file is cut short; copy or import it again");
    else if (!version || size < cursor_left(cursor) || hash != XXH3_64bits(cursor->at, size))
        fields_fail(
            in,
            "the file is damaged, as its checksum shows; copy it again as binary data, or import it again");
}

bool facts_are_compact(const char *text, size_t size)
{
    return size && !memcmp(text, COMPACT_MAGIC, MIN(size, (size_t)COMPACT_MAGIC_SIZE));
}

bool facts_unpack(struct facts_file *file, const uint8_t *bytes, size_t size)
{
    g_autoptr(SizeArray) descriptions = array_new(SizeArray);
    g_autoptr(Uint32Array) names = array_new(Uint32Array);
    struct unpacker u = {.file = file,
                         .cursor = cursor_over(bytes, size),
                         .written_out = size,
                         .descriptions = descriptions,
                         .names = names,
                         .usual_scope = facts_usual_scope(NULL),
                         .usual_call = facts_usual_call(NULL)};
    check_header(&file->in, &u.cursor);
    if (!file->in.failed)
        get_program(&u);
    facts_at(file, NONE, NULL, 0);
    if (u.cursor.fault)
        fields_fail(&file->in, "the file is damaged at byte %zu: %s", u.cursor.fault_offset, u.cursor.fault);
    facts_settle(file);
    g_free((void *)u.texts);
    g_free(u.symbols);
    return !file->in.failed;
}
