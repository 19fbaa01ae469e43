/* Lines of shell for the tests that record tests/record/project. */
#ifndef TESTS_RECORD_COMMANDS_H
#define TESTS_RECORD_COMMANDS_H

/* Nothing of the test runner's own build may reach the project's, and a kept workspace goes with $T. */
#define CLEAN "unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS; export TMPDIR=$T; "
#define IN_SCRATCH CLEAN "cd $T && "
#define IN_PROJECT CLEAN "cd \"$T/my project\" && "
#define COPY_PROJECT "cp -r tests/record/project \"$T/my project\""

/* The quickest build: one command. */
#define QUICK_BUILD "'$CC $CFLAGS main.c lib/*.c $LDFLAGS -o \"$INLINESIM_BUILD/main\"'"
#define RECORD "inlinesim record --recorder native --out study "
#define EMULATED " --recorder qemu --samples 3000 "
#define QUICK_RECORD RECORD "--build " QUICK_BUILD " --binary main --run '$INLINESIM_RUN 30'"
/* With these counts all code is cold, so each candidate is smaller than LLVM's default. */
#define QUICK_TUNE                                                                                           \
    "inlinesim tune study --goal size --points 10 -j 1 --out tuned --policy "                                \
    "llvm:hot-count=2e9,cold-count=1e9 "

#define COPY_JOBS "cp tests/record/jobs.c $T && " IN_SCRATCH
#define JOBS_BUILD "$CC $CFLAGS -pthread jobs.c $LDFLAGS -o $INLINESIM_BUILD/jobs"
#define RECORD_JOBS RECORD "--binary jobs --build '" JOBS_BUILD "' "

/* Goes before a command, which then finds a qemu that loads no plugin. */
#define WITHOUT_QEMU "mkdir -p $T/bin && ln -sf /bin/false $T/bin/qemu-$(uname -m) && PATH=$T/bin:$PATH "

#endif
