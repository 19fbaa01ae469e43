#include "cli/load.h"

#include "cli/cli.h"
#include "cli/import.h"

struct testbed *load_testbed(const char *profile_path, const GPtrArray *programs, struct error *err)
{
    struct profile *profile = profile_load(profile_path, err);
    if (!profile)
        return NULL;
    struct program *program = programs->len ? import_program(programs, err) : NULL;
    if (programs->len && !program) {
        profile_free(profile);
        return NULL;
    }
    return testbed_new(profile, program, err);
}

void warn_of_inputs(const struct testbed *testbed, const struct setting *settings G_GNUC_UNUSED,
                    size_t count G_GNUC_UNUSED)
{
    if (!testbed->graph->samples)
        warn("%s has no samples", testbed->profile->path);
    if (testbed->program->source == FACTS_GUESSED)
        warn("no --program was given, so sizes and costs are estimated from the profile");
}
