#include "importer/source/oddities.h"

#include "callgraph/support/helper.h"

#include <stdio.h>

#define HOW_TO_DUMP                                                                                          \
    "\nTo get the IR as the sample loader receives it, add this to the build that uses the profile, "        \
    "and give DIR as the program:\n"                                                                         \
    "  -O2 -gline-tables-only -fprofile-sample-use=PROFILE "                                                 \
    "-mllvm -print-before=sample-profile -mllvm -ir-dump-directory=DIR"

static void note(struct oddity *oddity, const char *path, const char *fault)
{
    if (!oddity->count++)
        *oddity = (struct oddity){1, path, fault};
}

void oddities_note(struct oddities *oddities, const struct source *source, enum source_fit fit,
                   const char *fault)
{
    note(&oddities->fits[fit], source->path, fault);
    if (source->overwritten)
        note(&oddities->overwritten, source->path,
             "it was written over an earlier dump, whose tail is cut off here. That is harmless after a "
             "rebuild; "
             "but if two sources are compiled by one path, one is lost, and each needs its own folder of "
             "dumps");
}

static void warn_of(const struct oddity *oddity, const char *what, uint32_t all)
{
    if (oddity->count)
        fprintf(stderr, HELPER_WARNING "%u of %u files %s, such as %s: %s\n", oddity->count, all, what,
                oddity->path, oddity->fault);
}

bool oddities_judge(const struct oddities *oddities, struct error *err)
{
    const struct oddity *misplaced = &oddities->fits[SOURCE_MISPLACED],
                        *unprofiled = &oddities->fits[SOURCE_UNPROFILED],
                        *generated = &oddities->fits[SOURCE_GENERATED];
    uint32_t good = oddities->fits[SOURCE_FITS].count, odd = misplaced->count + unprofiled->count;
    const struct oddity *worst = misplaced->count >= unprofiled->count ? misplaced : unprofiled;
    worst = odd ? worst : generated;
    if (odd > good || (!good && generated->count))
        return error_at(err, worst->path, 0, "%s." HOW_TO_DUMP, worst->fault);
    uint32_t all = good + odd + generated->count;
    warn_of(misplaced, "are skipped", all);
    warn_of(unprofiled, "take no profile", all);
    warn_of(&oddities->overwritten, "were dumped twice", all);
    return true;
}
