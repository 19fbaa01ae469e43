/* Running out of memory or of room for a file is no reason to dump core: both end with status 1. */
#ifndef CLI_RESOURCES_H
#define CLI_RESOURCES_H

/* Sets the handlers of the libraries and of the signals. To be called first. */
void resources_watch(void);

#endif
