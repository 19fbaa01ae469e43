/* The Python package, as pip installs it. The checks are in tests/python. */
#include "tests/support/shell.h"

#include <criterion/criterion.h>

/* The build under test is up to date, so pip's make has nothing to do. */
static void install(const char *options, const char *source)
{
    skip_if_sanitized();
    shell_ok("/usr/bin/python3 -m venv --without-pip %s $T/venv && MAKEFLAGS= INLINESIM_BUILD=$(dirname "
             "$INLINESIM) "
             "/usr/bin/python3 -m pip --python $T/venv/bin/python install --no-index --no-cache-dir %s",
             options, source);
}

#define IN_VENV "ROOT=$PWD; cd $T && export ROOT HOME=$T PATH=$T/venv/bin:$PATH PYTHONDONTWRITEBYTECODE=1 && "

Test(python, works_with_nothing_beside_it)
{
    install("", ".");
    shell_ok(IN_VENV "python $ROOT/tests/python/plain.py");
}

Test(python, has_arrays_and_frames_and_runs_the_manual)
{
    install("--system-site-packages", ".");
    shell_ok(IN_VENV "python $ROOT/tests/python/arrays.py && "
                     "sed -n '/^```python$/,/^```$/{/^```/!p}' $ROOT/docs/python.md | python -W error");
}

Test(python, the_worked_study_executes)
{
    install("--system-site-packages", ".");
    cr_expect_str_eq(
        shell_ok(IN_VENV "cp $ROOT/examples/study.ipynb . && PYTHONPATH=$(echo venv/lib/*/site-packages) "
                         "INLINESIM_STUDIES=datasets/truetype:datasets/mawk:datasets/stb python "
                         "$ROOT/tests/report/run_notebook.py study.ipynb "
                         "'len(equal_size), len(grid), *[row[\"policy\"] for row in held_out.means]' && ls "
                         "study.svg best/clang.flags"),
        "1 plots\n6 20 llvm cluster learned:max-bloat=100\nbest/clang.flags\nstudy.svg\n");
}
