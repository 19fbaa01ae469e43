/* Finds this process's descendants in /proc, whatever groups and sessions they have moved to. */
#ifndef RECORDER_SUPERVISOR_DESCENDANTS_H
#define RECORDER_SUPERVISOR_DESCENDANTS_H

/* Gives how many of them took the signal. */
unsigned descendants_signal(int number);

#endif
