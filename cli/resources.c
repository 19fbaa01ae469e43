#include "cli/resources.h"

#include "cli/cli.h"

#include <gsl/gsl_errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* It allocates nothing. */
G_GNUC_NORETURN static void out_of_memory(void)
{
    static const char message[] =
        "inlinesim: out of memory: the inputs need more than this process may use\n";
    ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_BAD_INPUT);
}

/*
 * No library handles a failed allocation well: GLib recurses without end while it formats its message,
 * Jansson reports bad JSON, and others crash. So these replace glibc's functions in the whole process, except
 * under a sanitizer, which has its own.
 */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) &&                                       \
    !g_macro__has_feature(address_sanitizer) && !g_macro__has_feature(thread_sanitizer)
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static void *allocated_or_die(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *malloc(size_t size)
{
    return allocated_or_die(libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
    return allocated_or_die(libc_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
    return size ? allocated_or_die(libc_realloc(ptr, size)) : libc_realloc(ptr, 0);
}
#endif

/* For GLib's aligned blocks, which do not come from malloc(). */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        out_of_memory();
    g_log_default_handler(domain, level, message, data);
}

/* GSL's own handler aborts. This one leaves any other fault to the status that the function returns. */
static void on_gsl_error(const char *reason G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                         int line G_GNUC_UNUSED, int code)
{
    if (code == GSL_ENOMEM)
        out_of_memory();
}

/*
 * With SIGXFSZ caught, the write fails with EFBIG instead. SIG_IGN would do that too, but children would
 * inherit it.
 */
static void on_file_too_large(int number G_GNUC_UNUSED)
{
}

void resources_watch(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, on_glib_error,
                      NULL);

    gsl_set_error_handler(on_gsl_error);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = on_file_too_large}, NULL);
}
