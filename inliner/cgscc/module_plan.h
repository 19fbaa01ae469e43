/*
 * The sample loader and the promotion of indirect calls are written for a plan, which they change call by
 * call. In a module they get a plan that holds one function at a time: its tree is thawed, changed and frozen
 * again.
 */
#ifndef INLINER_CGSCC_MODULE_PLAN_H
#define INLINER_CGSCC_MODULE_PLAN_H

#include "inliner/cgscc/ir_module.h"

/* Gives the plan, which then knows each member's state, and the uses as they were last counted. */
struct plan *module_plan_start(struct ir_module *module);

/* Makes a function's tree the only one in the plan. */
void module_plan_open(struct ir_module *module, uint32_t function);

/* Gives the member what has been made of it, and the module's log the decisions. */
void module_plan_close(struct ir_module *module, uint32_t function);

/* Gives a member that is not open a new body, and the entry count that it has in the plan. */
void module_plan_set_body(struct ir_module *module, uint32_t function, struct ir_body body);

#endif
