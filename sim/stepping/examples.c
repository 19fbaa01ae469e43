#include "sim/stepping/examples.h"

#include "sim/analysis/frames.h"

void examples_each(const struct runner *runner, void (*take)(void *data, const struct example *example),
                   void *data)
{
    g_autoptr(Teacher) teacher = teacher_new(runner);
    g_autoptr(Runner) student = runner_new(runner->testbed);
    const struct setting setting = teacher_student_setting(teacher);
    g_auto(Episode) episode = {0};
    episode_start(&episode, student, &setting);
    const struct plan *plan = student->plan;
    for (uint32_t candidate = 0; (candidate = stepper_offer(episode.run)) != NONE;) {
        const struct choice *choice = stepper_choice(episode.run, candidate);
        const struct function *caller = plan_facts(plan, plan_root(plan, choice->site));
        const char *callee = callee_name(plan, choice->callee);
        g_autofree char *context = site_context(plan, choice->site, callee);
        struct example example = {plan->graph->program->modules[caller->module].name,
                                  caller->name,
                                  callee,
                                  context,
                                  plan_call(plan, choice->site)->place.file,
                                  .label = teacher_label(teacher, student, choice)};
        stepper_features(episode.run, candidate, example.features);
        take(data, &example);
        const double score = example.label.inlined ? 1 : 0;
        stepper_decide(episode.run, &candidate, &score, 1);
    }
}
