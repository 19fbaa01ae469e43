#include "callgraph/program/facts_check.h"

static void locate(struct fields *in)
{
    const struct facts_file *file = (const struct facts_file *)in;
    const char *name = file->at.function == NONE ? NULL : file->program->functions[file->at.function].name;
    if (name && file->at.part)
        g_snprintf(in->where, sizeof in->where, "function \"%.400s\", %s %u", name, file->at.part,
                   file->at.index);
    else if (name)
        g_snprintf(in->where, sizeof in->where, "function \"%.400s\"", name);
    else if (file->at.part)
        g_snprintf(in->where, sizeof in->where, "%s %u", file->at.part, file->at.index);
}

struct facts_file facts_file_start(struct program *program, const char *path, struct error *err)
{
    return (struct facts_file){.in = {.path = path, .err = err, .locate = locate},
                               .program = program,
                               .first_module = program->module_count,
                               .first_function = program->function_count,
                               .at.function = NONE};
}

static bool has_body(const struct program *program, uint32_t id)
{
    return function_defined(&program->functions[id]) && program->functions[id].owner == id;
}

void facts_copy_function(struct facts_file *file, uint32_t id, uint32_t owner)
{
    struct function *copy = &file->program->functions[id];
    const struct function *original = &file->program->functions[owner];
    if (!has_body(file->program, owner) || original->module >= copy->module || original->name != copy->name ||
        copy->linkage == LINKAGE_DECLARED) {
        fields_fail(&file->in, "\"same_as\" must name a module that has its body");
        return;
    }
    copy->body = g_memdup2(original->body, original->call_count * sizeof *copy->body);
    copy->refs = g_memdup2(original->refs, original->ref_count * sizeof *copy->refs);
    program_share(file->program, id, owner);
}

struct check {
    struct facts_file *file;
    Uint32Array *marks; /* for each scope or call of one function */
};

static uint32_t *fresh_marks(struct check *check, uint32_t count)
{
    return array_resize_zeroed(array_resize(check->marks, 0), count)->at;
}

static bool check_index(struct check *check, const char *what, uint32_t index, uint32_t count)
{
    if (index >= count && !count)
        fields_fail(&check->file->in, "\"%s\" refers to an empty list", what);
    if (index >= count)
        fields_fail(&check->file->in, "\"%s\" must be a whole number from 0 to %u", what, count - 1);
    return index < count;
}

static void settle_variant(struct check *check, uint32_t callee, uint32_t *variant)
{
    const struct function *functions = check->file->program->functions;
    uint32_t count = callee == NONE ? 0 : functions[functions[callee].owner].variant_count;
    if (count)
        check_index(check, "variant", *variant, count);
    else
        *variant = NONE;
}

static void check_scopes(struct check *check, uint32_t id)
{
    const struct function *function = &check->file->program->functions[id];
    uint32_t *depth = fresh_marks(check, function->scope_count);
    for (uint32_t i = 0; i < function->scope_count; i++) {
        const struct scope *scope = &function->scopes[i];
        facts_at(check->file, id, "scope", i);
        bool nested = scope->parent != NONE && check_index(check, "parent", scope->parent, i);
        depth[i] = nested ? depth[scope->parent] + 1 : 1;
        if (!scope->name)
            fields_fail(&check->file->in, "a scope needs a \"name\"");
        if (depth[i] > SCOPE_DEPTH_LIMIT)
            fields_fail(&check->file->in, "scopes nest deeper than the limit of %d", SCOPE_DEPTH_LIMIT);
    }
}

static void settle_calls(struct check *check, uint32_t id)
{
    const struct function *function = &check->file->program->functions[id];
    for (uint32_t i = 0; i < function->call_count; i++) {
        facts_at(check->file, id, "call", i);
        if (function->calls[i].scope != NONE)
            check_index(check, "scope", function->calls[i].scope, function->scope_count);
        if ((function->calls[i].kind == CALL_DIRECT) != (function->body[i].callee != NONE))
            fields_fail(&check->file->in,
                        "a call has either a \"callee\", or a \"kind\" of indirect or opaque");
        settle_variant(check, function->body[i].callee, &function->body[i].variant);
    }
}

/* `kept` has the place of each call among the steps, plus one; it is NULL for the body. */
static void settle_feeds(struct check *check, const struct function *function, struct feed_list feeds,
                         const struct step *steps, const uint32_t *kept)
{
    for (uint32_t i = 0; i < feeds.count; i++) {
        struct feed *feed = &feeds.all[i];
        if (!check_index(check, "feeder", feed->feeder, function->call_count) ||
            !check_index(check, "call", feed->call, function->call_count))
            return;
        uint32_t step = kept ? kept[feed->call] - 1 : feed->call;
        settle_variant(check, step == NONE ? NONE : steps[step].callee, &feed->variant);
        if (feed->variant == NONE || feed->feeder == feed->call)
            fields_fail(&check->file->in,
                        "each of \"feeds\" must be for another call, to a function that has a body");
    }
}

static void settle_steps(struct check *check, const struct function *function, const struct variant *variant,
                         uint32_t *kept)
{
    for (uint32_t i = 0; i < variant->step_count; i++) {
        struct step *step = &variant->steps[i];
        uint32_t callee = function->body[step->call].callee;
        if (kept[step->call])
            fields_fail(&check->file->in, "call %u is listed twice", step->call);
        if (callee != NONE && step->callee != callee)
            fields_fail(&check->file->in, "only an indirect call can be given a callee here");
        kept[step->call] = i + 1;
        settle_variant(check, step->callee, &step->variant);
    }
    settle_feeds(check, function, variant->feeds, variant->steps, kept);
    for (uint32_t i = 0; i < variant->step_count; i++)
        kept[variant->steps[i].call] = 0;
}

static void settle_function(struct check *check, uint32_t id)
{
    const struct function *function = &check->file->program->functions[id];
    struct fields *in = &check->file->in;
    if (function_defined(function) && !function->size)
        fields_fail(in, "a defined function needs a \"size\" of at least 1 instruction");
    if (!function_defined(function) && function->call_count)
        fields_fail(in, "only a defined function has \"calls\"");
    if (function->invoked)
        check_index(check, "invoked", function->invoked, function->variant_count);
    settle_feeds(check, function, function->feeds, function->body, NULL);
    if (function->scope_count)
        check_scopes(check, id);
    settle_calls(check, id);
    uint32_t *kept = function->call_count ? fresh_marks(check, function->call_count) : NULL;
    for (uint32_t v = 0; v < function->variant_count; v++) {
        facts_at(check->file, id, "variant", v);
        if (function->variants[v].whole || !kept)
            settle_feeds(check, function, function->variants[v].feeds, function->body, NULL);
        else
            settle_steps(check, function, &function->variants[v], kept);
    }
}

/*
 * Sets the variants of a copy's calls. In the copy's module, a callee's name may stand for another body than
 * in the owner's. The call then gets that body's first variant, the one for unknown arguments.
 */
static void match_callees(const struct program *program, const struct function *copy)
{
    for (uint32_t i = 0; i < copy->call_count; i++) {
        const struct step *original = &program->functions[copy->owner].body[i];
        if (original->callee == NONE) {
            copy->body[i].variant = NONE;
            continue;
        }
        uint32_t owner = program->functions[copy->body[i].callee].owner;
        bool same = owner == program->functions[original->callee].owner;
        copy->body[i].variant = !program->functions[owner].variants ? NONE : same ? original->variant : 0;
    }
}

void facts_settle(struct facts_file *file)
{
    const struct program *program = file->program;
    g_autoptr(Uint32Array) marks = array_new(Uint32Array);
    struct check check = {file, marks};
    for (uint32_t f = file->first_function; f < program->function_count && !file->in.failed; f++) {
        const struct function *function = &program->functions[f];
        facts_at(file, f, NULL, 0);
        if (function->owner != f && !has_body(program, function->owner))
            fields_fail(&file->in, "\"same_as\" must name a module that has its body");
        else if (function->owner != f && function_defined(function))
            match_callees(program, function);
        else
            settle_function(&check, f);
    }
}
