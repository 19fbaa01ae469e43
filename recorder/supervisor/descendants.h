/* Finds this process's descendants in /proc, whatever groups and sessions they have moved to. */
#ifndef RECORDER_SUPERVISOR_DESCENDANTS_H
#define RECORDER_SUPERVISOR_DESCENDANTS_H

/* Sends a signal to each, and gives how many could be signalled. */
unsigned descendants_signal(int number);

#endif
