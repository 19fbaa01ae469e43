#include "cli/record/resume.h"

#include <stdio.h>
#include <string.h>

#define STAGE_FILE "stage"

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)(text ? text : ""), (gssize)(text ? strlen(text) : 0) + 1);
}

/* One line: a digest of all that a stage depends on, but for the sources. To be freed. */
static char *stage_key(const struct recording *recording, enum record_stage stage)
{
    const struct record_request *request = recording->request;
    const struct workspace *workspace = recording->workspace;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *profile = request->profile ? file_digest(request->profile) : NULL;
    g_autofree char *compiler = file_digest(workspace->cc->path);
    const char *texts[] = {request->build, request->binary, workspace->sources, compiler, profile};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(sum, texts[i]);
    for (const char *const *name = build_variables; *name; name++)
        add_text(sum, g_environ_getenv(workspace->environment, *name));
    for (guint i = 0; stage >= STAGE_PROFILED && i < request->runs->len; i++)
        add_text(sum, request->runs->pdata[i]);
    return g_strdup_printf("%d %s %u\n", stage, g_checksum_get_string(sum),
                           stage >= STAGE_PROFILED ? request->samples : 0);
}

void resume_load(struct recording *recording)
{
    g_autofree char *path = workspace_path(recording->workspace, STAGE_FILE), *saved = NULL;
    bool piped =
        recording->request->profile && !g_file_test(recording->request->profile, G_FILE_TEST_IS_REGULAR);
    if (recording->request->restart || piped || !g_file_get_contents(path, &saved, NULL, NULL))
        return;
    enum record_stage stage = (enum record_stage)CLAMP(*saved - '0', STAGE_NEW, STAGE_IMPORTED);
    g_autofree char *key = stage_key(recording, stage);
    struct error ignored;
    g_autoptr(Study) study =
        g_str_equal(key, saved) ? study_open(recording->workspace->folder, &ignored) : NULL;
    if (!study || !study->build.command)
        return;
    g_auto(SourceChanges) changes = sources_compare(study->build.sources, recording->workspace->sources);
    if (changes.changed->len)
        return;
    fputs("Going on from the last finished step; --restart begins anew.\n", stderr);
    study_free(recording->study);
    recording->study = g_steal_pointer(&study);
    recording->stage = stage;
}

bool resume_save(struct recording *recording, enum record_stage stage, struct error *err)
{
    g_autofree char *key = stage_key(recording, stage);
    g_autoptr(GString) text = stage == STAGE_NEW ? g_string_new(NULL) : study_print(recording->study);
    recording->stage = stage;
    recording->workspace->keep = stage != STAGE_NEW;
    return workspace_write(recording->workspace, STUDY_FILE, text->str, err) &&
           workspace_write(recording->workspace, STAGE_FILE, key, err);
}
