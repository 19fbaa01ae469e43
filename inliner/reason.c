#include "inliner/reason.h"

static const struct {
    const char *name, *meaning;
} reasons[REASON_COUNT] = {
    [REASON_HOT] = {"hot", "the call is hot"},
    [REASON_LOCALLY_HOT] = {"locally-hot", "the call runs at least 60 times for each entry to its caller"},
    [REASON_CHEAP] = {"cheap", "the call costs less than its threshold"},
    [REASON_ALWAYS] = {"always-inline", "an attribute demands it"},
    [REASON_MARKED] = {"preinliner", "the pre-inliner marked its context"},
    [REASON_HOT_BLOCK] = {"hot-block", "another call in its basic block is hot"},
    [REASON_LEADS_TO_HOT] = {"leads-to-hot", "it is on the way to a call that is worth inlining"},
    [REASON_LAST_CALL] = {"last-call", "it is the last call to a local function, whose body then goes"},
    [REASON_CHOSEN] = {"chosen", "the policy chose it"},
    [REASON_PAYS] = {"pays", "it removes enough calls for the size that it adds"},
    [REASON_FREES_BODY] = {"frees-body", "with the other calls to the callee, it lets the callee's body go"},
    [REASON_COLD] = {"cold", "the call is not hot enough"},
    [REASON_TOO_COSTLY] = {"too-costly", "its cost is not under the threshold"},
    [REASON_NEVER] = {"never", "an attribute, or something in the callee's body, forbids it"},
    [REASON_RECURSIVE] = {"recursive", "the callee is the function itself, or calls itself"},
    [REASON_STACK] = {"stack", "the caller is recursive, and the callee has over 1024 bytes of locals"},
    [REASON_NO_DEFINITION] = {"no-definition", "the callee is not defined in this module"},
    [REASON_NO_DEBUG_INFO] = {"no-debug-info", "the callee has no line table"},
    [REASON_SIZE_LIMIT] = {"size-limit", "the function has reached its growth limit"},
    [REASON_BUDGET] = {"budget", "the program would grow past max-bloat"},
    [REASON_NOT_PROMOTABLE] = {"not-promotable", "this indirect call cannot be made direct for this target"},
    [REASON_PROMOTION_LIMIT] = {"promotion-limit", "this indirect call has had its icp-max promotions"},
    [REASON_MINOR_TARGET] = {"minor-target", "the target has too small a share of this indirect call"},
    [REASON_DISABLED] = {"disabled", "the loader's inlining is switched off"},
    [REASON_DEFERRED] = {"deferred", "it would make its caller too costly to be inlined itself"},
    [REASON_NO_CONTEXT] = {"no-context", "the profile has no context with samples for this call"},
    [REASON_NOT_CHOSEN] = {"not-chosen", "the policy passed it over"},
    [REASON_BRINGS_BACK] = {"brings-back",
                            "the copy would make more calls that the callee has inlined than it removes"},
    [REASON_LOW_GAIN] = {"low-gain", "it removes too few calls for the size that it adds"},
    [REASON_ALIAS] = {"alias", "the call goes through an alias, which the sample loader cannot see through"},
    [REASON_NOT_IMPORTED] = {"not-imported",
                             "the callee is in another module, and ThinLTO does not import it"},
    [REASON_VETOED] = {"vetoed", "the policy forbids the CGSCC inliner to inline it"},
    [REASON_FRAME] = {"frame", "the caller's stack frame could grow past max-frame"},
};

const char *reason_name(enum reason reason)
{
    return reasons[reason].name;
}

const char *reason_meaning(enum reason reason)
{
    return reasons[reason].meaning;
}
