// A workload with all that a recorder can trip over. Its argument says which part to run; each works
// in a function of its own, so that the profile shows whether the call stack was followed.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT extern "C" __attribute__((noinline))

static thread_local volatile unsigned sum;
static std::jmp_buf landing;

KEPT void leaf(unsigned value) { sum = sum * 3 + value; }

// Each part has a loop of its own, since llvm-profgen merges the contexts that are not hot.
#define WORK(rounds) for (unsigned i = 0; i < (rounds); i++) leaf(i)

static unsigned thread_rounds;
KEPT void *in_thread(void *) { WORK(thread_rounds); return nullptr; }
KEPT void in_fork() { WORK(20000); }
KEPT void in_exec() { WORK(20000); }
KEPT void in_handler(int) { WORK(200); }
KEPT void after_signal() { WORK(200); }
KEPT void throws() { throw 1; }
KEPT void after_catch() { WORK(200); }
KEPT void jumps() { std::longjmp(landing, 1); }
KEPT void after_jump() { WORK(200); }
KEPT void before_kill() { WORK(20000); }

KEPT void threads()
{
    pthread_t started[3];
    for (pthread_t &thread : started)
        pthread_create(&thread, nullptr, in_thread, nullptr);
    for (pthread_t &thread : started)
        pthread_join(thread, nullptr);
}

KEPT void leaps()
{
    std::signal(SIGUSR1, in_handler);
    for (volatile int i = 0; i < 100; i = i + 1) {
        std::raise(SIGUSR1);
        after_signal();
        try {
            throws();
        } catch (int) { // A call in here would have no probe, and so no context.
        }
        after_catch();
        if (!setjmp(landing))
            jumps();
        after_jump();
    }
}

KEPT int children(const char *self)
{
    if (!fork())
        in_fork(), _exit(0);
    if (!fork())
        before_kill(), std::raise(SIGKILL);
    while (wait(nullptr) > 0)
        continue;
    return std::system((std::string(self) + " exec").c_str());
}

int main(int, char **argv)
{
    if (!std::strcmp(argv[1], "threads"))
        thread_rounds = unsigned(std::atoi(argv[2])), threads();
    if (!std::strcmp(argv[1], "leaps"))
        leaps();
    if (!std::strcmp(argv[1], "exec"))
        in_exec();
    return !std::strcmp(argv[1], "children") && children(argv[0]);
}
