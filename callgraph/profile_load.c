/* Recognises a profile by its content and hands it to the right reader. */
#include "callgraph/file.h"
#include "callgraph/profile_readers.h"

static bool read_any(struct profile_builder *builder, const void *data, size_t size, struct error *err)
{
    if (!size)
        return error_at(err, builder_profile(builder)->path, 0, "the file is empty");
    if (binary_profile_recognise(data, size))
        return binary_profile_read(builder, data, size, err);
    return text_profile_read(builder, data, size, err);
}

struct profile *profile_parse(const char *path, const void *data, size_t size, struct error *err)
{
    struct profile_builder *builder = builder_new(path);
    if (read_any(builder, data, size, err))
        return builder_finish(builder, err);
    builder_free(builder);
    return NULL;
}

struct profile *profile_load(const char *path, struct error *err)
{
    g_autoptr(GBytes) bytes = file_read(path, err);
    if (!bytes)
        return NULL;
    return profile_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err);
}
