/* One reader for each family of profile formats; profile_parse() picks among them. */
#ifndef CALLGRAPH_PROFILE_FORMATS_READERS_H
#define CALLGRAPH_PROFILE_FORMATS_READERS_H

#include "callgraph/profile/builder.h"
#include "callgraph/support/file.h"

/* Goes on from what the stream has already read. */
bool text_profile_read(struct profile_builder *builder, struct file_stream *stream, struct error *err);
/* Finds or adds the context "[main:1 @ leaf]". NONE if it is malformed. */
uint32_t text_context_read(struct profile_builder *builder, const char *text);

bool binary_profile_recognise(const uint8_t *data, size_t size);
bool binary_profile_read(struct profile_builder *builder, const uint8_t *data, size_t size,
                         struct error *err);

#endif
