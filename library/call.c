/*
 * The library runs in the user's process, so each call restores the locale and the OpenMP settings that it
 * changes.
 *
 * It must also survive fork(), whose child has only the thread that forked. That child would wait for ever
 * for OpenMP's threads, so calls use none. It would also wait for ever for a lock that another thread held,
 * so fork() first waits for the calls in progress.
 */
#include "library/call.h"

#include "inliner/stepper/features.h"
#include "inlinesim/inlinesim.h"

#include <omp.h>
#include <pthread.h>

static _Thread_local struct error last_error;
static _Thread_local unsigned depth;
static pthread_rwlock_t calls = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static locale_t plain_locale;

/* A plugin may fork from inside a call, which cannot wait for itself. */
static void before_fork(void)
{
    if (!depth)
        pthread_rwlock_wrlock(&calls);
}

static void in_parent(void)
{
    if (!depth)
        pthread_rwlock_unlock(&calls);
}

static void in_child(void)
{
    calls = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    if (depth)
        pthread_rwlock_rdlock(&calls);
}

__attribute__((constructor)) static void start_up(void)
{
    plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    pthread_atfork(before_fork, in_parent, in_child);
}

struct library_call library_enter(void)
{
    if (depth++)
        return (struct library_call){0};
    pthread_rwlock_rdlock(&calls);
    const struct library_call call = {uselocale(plain_locale), omp_get_max_threads()};
    omp_set_num_threads(1);
    return call;
}

void library_leave(struct library_call *call)
{
    if (--depth)
        return;
    omp_set_num_threads(call->threads);
    uselocale(call->locale);
    pthread_rwlock_unlock(&calls);
}

struct error *library_error(void)
{
    return &last_error;
}

char *library_lines(const GPtrArray *warnings)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < warnings->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)warnings->pdata[i]);
    return g_string_free(text, FALSE);
}

const char *inlinesim_error(void)
{
    return last_error.message;
}

const char *inlinesim_version(void)
{
    return INLINESIM_VERSION;
}

const char *inlinesim_policy_name(size_t index)
{
    const struct policy *const *policy = policies;
    for (; *policy && index; index--)
        policy++;
    return *policy ? (*policy)->name : NULL;
}

const char *inlinesim_feature_name(size_t index)
{
    G_STATIC_ASSERT(INLINESIM_FEATURES == FEATURE_COUNT);
    return index < FEATURE_COUNT ? feature_names[index] : NULL;
}
