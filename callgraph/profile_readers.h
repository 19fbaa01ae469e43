/* One reader for each family of profile formats; profile_parse() picks among them. */
#ifndef CALLGRAPH_PROFILE_READERS_H
#define CALLGRAPH_PROFILE_READERS_H

#include "callgraph/profile_builder.h"

bool text_profile_read(struct profile_builder *builder, const char *text, size_t size, struct error *err);

bool binary_profile_recognise(const uint8_t *data, size_t size);
bool binary_profile_read(struct profile_builder *builder, const uint8_t *data, size_t size,
                         struct error *err);

#endif
