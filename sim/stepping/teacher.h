/*
 * Labels for imitation learning. A policy weighs calls in an order of its own, and may never look at most of
 * them, so its own decisions are not what a learned policy will meet. Instead a student run is offered every
 * candidate in turn, and does with each what the teacher's finished run did.
 */
#ifndef SIM_STEPPING_TEACHER_H
#define SIM_STEPPING_TEACHER_H

#include "inliner/plan/choices.h"
#include "sim/testbed.h"

/* What the teacher's run did with a call. */
struct label {
    enum inliner inliner;    /* that inlined it in its own function, */
    enum lto_step step;      /* and when; or when it was last looked at */
    bool inlined;            /* by the policy, at either step */
    enum reason reason;      /* the policy's */
    enum reason last_reason; /* that of the last inliner that looked at it */
};

/* The runner must have recorded, and must outlive it. */
struct teacher *teacher_new(const struct runner *runner);
void teacher_free(struct teacher *teacher);
typedef struct teacher Teacher;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Teacher, teacher_free)

/* The student's setting. It has no limits, as the teacher's order may have made room that its own does not.
 */
struct setting teacher_student_setting(const struct teacher *teacher);

struct label teacher_label(const struct teacher *teacher, const struct runner *learner,
                           const struct choice *choice);

#endif
