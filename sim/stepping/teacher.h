/*
 * Labels for imitation learning. A policy considers calls in its own order, and may never look at most of
 * them, so its decisions are not the cases that a learned policy will meet. Instead, a student run is offered
 * every candidate in turn, and does with each what the teacher's finished run did.
 */
#ifndef SIM_STEPPING_TEACHER_H
#define SIM_STEPPING_TEACHER_H

#include "inliner/plan/choices.h"
#include "sim/testbed.h"

/* What the teacher's run did with a call. */
struct label {
    enum inliner inliner;    /* the inliner that inlined it in its own function */
    enum lto_step step;      /* the step at which it was inlined, or else last considered */
    bool inlined;            /* by the policy, at either step */
    enum reason reason;      /* the policy's */
    enum reason last_reason; /* that of the last inliner that looked at it */
};

/* The run must have been made with DETAIL_ALL, and the runner must outlive the teacher. */
struct teacher *teacher_new(const struct runner *runner);
void teacher_free(struct teacher *teacher);
typedef struct teacher Teacher;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Teacher, teacher_free)

/*
 * Returns the student's setting. It has no limits, because the student inlines in another order, and so might
 * hit a limit that the teacher did not.
 */
struct setting teacher_student_setting(const struct teacher *teacher);

struct label teacher_label(const struct teacher *teacher, const struct runner *learner,
                           const struct choice *choice);

#endif
