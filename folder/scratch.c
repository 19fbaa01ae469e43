#include "folder/scratch.h"

#include <ftw.h>
#include <stdio.h>

char *scratch_new(struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *folder = g_dir_make_tmp("inlinesim-XXXXXX", &failure);
    if (!folder)
        error_format(err, NULL, 0, "%s", failure->message);
    return folder ? g_canonicalize_filename(folder, NULL) : NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void scratch_remove(char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(folder);
}
