#include "inliner/cgscc/answers.h"

#include "inliner/plan/directives.h"

void answers_clear(struct answers *answers)
{
    array_clear(&answers->thresholds);
    array_clear(&answers->sought);
    *answers = NO_ANSWERS;
}

/* A module has a few dozen kinds of call. */
uint32_t answer_threshold(struct answers *answers, const struct rules *rules, const struct call_traits *call)
{
    uint32_t key = call_traits_key(call), index = 0;
    while (index < answers->thresholds.len && answered_threshold(answers, index)->key != key)
        index++;
    if (index == answers->thresholds.len)
        array_push(&answers->thresholds,
                   (struct answered_threshold){key, *call, cgscc_threshold(rules, call), ANY_LEEWAY});
    return index;
}

static bool threshold_holds(const struct answered_threshold *answered, const struct rules *rules, bool shown)
{
    struct threshold now = cgscc_threshold(rules, &answered->traits);
    return now.bonuses == answered->given.bonuses && now.hot == answered->given.hot &&
           (shown ? now.value == answered->given.value : leeway_allows(answered->leeway, now.value));
}

bool answers_hold(const struct answers *answers, const struct rules *rules,
                  const DirectiveArray *changed_vetoes, bool shown)
{
    bool hold = leeway_allows(answers->hot_count, signed_count(rules->hot_count)) &&
                leeway_allows(answers->cold_count, signed_count(rules->cold_count));
    for (uint32_t i = 0; hold && i < answers->thresholds.len; i++)
        hold = threshold_holds(answered_threshold(answers, i), rules, shown);
    for (uint32_t i = 0; hold && changed_vetoes->len && i < answers->sought.len; i++)
        hold = !directives_find(changed_vetoes, answers->sought.at[i]);
    return hold;
}
