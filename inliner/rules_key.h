/* Cache keys for some of the parameters in a set of rules. */
#ifndef INLINER_RULES_KEY_H
#define INLINER_RULES_KEY_H

#include "inliner/rules.h"

/* For the parameters that `takes` chooses. */
uint64_t rules_key(const struct rules *rules, bool (*takes)(uint32_t param));

/* For the parameters that the sample loader reads, apart from those in validity.h. */
uint64_t rules_loader_key(const struct rules *rules);

#endif
