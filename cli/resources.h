/*
 * Makes the program end with a message and status 1, and not a core dump, if memory or a file size limit runs
 * out.
 */
#ifndef CLI_RESOURCES_H
#define CLI_RESOURCES_H

/* Sets the handlers of the libraries and of the signals. To be called first. */
void resources_watch(void);

#endif
