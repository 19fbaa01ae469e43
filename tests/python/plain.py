"""The package in an environment that has nothing else, far from the checkout at $ROOT."""

import concurrent.futures
import copy
import json
import multiprocessing
import os
import pathlib
import signal
import subprocess
import sys
import unittest

import inlinesim

ROOT = pathlib.Path(os.environ["ROOT"])
TINY = inlinesim.open("datasets/tiny")


def shell(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def pays(call):
    return call.call_count > 0 and call.call_count > 10 * call.growth and not call.is_recursive


def size_of(study):
    return study.run("cluster").summary["text_bytes"]


class Results(unittest.TestCase):
    def test_a_result_has_the_fields_of_the_command(self):
        printed = json.loads(shell("inlinesim run $ROOT/datasets/stb --set hot-percentile=90 "
                                   "--policy cluster:max-bloat=5 --format json"))
        result = inlinesim.open("datasets/stb", hot_percentile=90).run("cluster", max_bloat=5)
        for field in "policy", "summary", "functions", "callees", "decisions", "cleanup_decisions", "stack":
            self.assertEqual(getattr(result, field), printed[field], field)

    def test_a_comparison_has_the_means_of_the_command(self):
        studies = [f"{ROOT}/datasets/{name}" for name in ("tiny", "truetype", "mawk")]
        printed = shell(f"inlinesim compare {' '.join(studies)} --policy none --policy cluster")
        self.assertEqual(str(inlinesim.compare(studies, ["none", "cluster"], jobs=2)), printed)
        mixed = inlinesim.compare(studies, {"nothing": lambda call: False, "mine": pays})
        self.assertEqual([row["policy"] for row in mixed.means], ["nothing", "mine"])
        self.assertEqual(mixed.results[1]["calls_removed"], 1000)

    def test_errors_are_exceptions_and_warnings_are_warnings(self):
        for fail, cause in [(lambda: inlinesim.open("datasets/absent"), "datasets/absent"),
                            (lambda: inlinesim.open("datasets/tiny\0x"), "NUL"),
                            (lambda: TINY.run("hotest"), "hottest"),
                            (lambda: TINY.run(pays, max_blot=1), "max-bloat"),
                            (lambda: TINY.run(lambda call: float("nan")), "not a number"),
                            (lambda: inlinesim.compare([TINY, "datasets/tiny"], ["llvm"]), "twice")]:
            self.assertRaisesRegex(inlinesim.Error, cause, fail)
        self.assertRaises(ZeroDivisionError, TINY.run, lambda call: 1 / 0)
        self.assertRaises(TypeError, TINY.run, lambda call: None)
        self.assertRaises(TypeError, copy.deepcopy, TINY.run())
        with self.assertWarnsRegex(inlinesim.InputWarning, "estimated from the profile") as caught:
            inlinesim.open(ROOT / "datasets/tiny/profile.prof")
        self.assertEqual(caught.filename, __file__)


class Policies(unittest.TestCase):
    def test_a_function_meets_the_calls_that_it_exposes(self):
        met = []

        def everything(call):
            met.append((call.caller, call.callee, call.caller_size))
            return call.caller == "main"

        self.assertEqual(TINY.run(everything).summary["inlined"], 4)
        self.assertEqual(met, [("main", "wrapper", 10), ("main", "log", 20), ("loop", "leaf", 22),
                               ("main", "loop", 26), ("main", "leaf", 46)])
        self.assertEqual(tuple(inlinesim.calls.Features.__annotations__), inlinesim.FEATURES)

    def test_a_run_is_stepped_and_undone(self):
        run = TINY.start(cleanup=0)
        start, before = run.checkpoint(), run.estimate()
        run.follow("hottest:hot-count=100")
        self.assertLess(run.estimate()["instructions"], before["instructions"])
        run.rollback(start)
        self.assertEqual(run.estimate(), before)
        self.assertTrue(run.set_level("main", "size") and not run.set_level("absent", "size"))
        while call := run.next():
            run.decide(call, call.callee == "leaf")
        result = run.finish()
        self.assertEqual(result.summary["calls_removed"], 1000)
        self.assertEqual(result.functions[0]["optimize_for"], "size")

    def test_an_episode_ends_with_its_reward(self):
        env = inlinesim.Env(TINY, reward=lambda summary: summary["calls_removed"], vetoes=True)
        self.assertRaises(inlinesim.Error, env.step, 0)
        observation, _ = env.reset(seed=1)
        self.assertEqual((observation[0], env.call.callee), (1, "wrapper"))
        self.assertRaises(ValueError, env.step, 3)
        steps = [env.step(action)[1:3] for action in (0, 2, 0, 1)]
        self.assertEqual(steps, [(0, False), (0, False), (0, False), (1000, True)])
        self.assertEqual(env.result.summary["cleanup_inlined"], 0)

    def test_clang_follows_an_export(self):
        pathlib.Path("a.c").write_text(
            "int ext(int);\nint big(int x) { for (int i = 0; i < x; i++) x += ext(i) * ext(x) + ext(x ^ i);"
            " return x; }\nint small(int x) { return x + 1; }\nint other(int x) { return x + 2; }\n"
            "int top(int x) {\n x = big(x);\n x = small(x);\n return other(x); }\n")
        pathlib.Path("p").write_text("top:900:1\n 1: 1 big:1\n 2: 500 small:500\n 3: 500 other:500\n")
        clang = "clang-19 -O2 -gline-tables-only -c a.c"
        shell(f"{clang} -fprofile-sample-use=p -mllvm -print-before=sample-profile -mllvm "
              "-ir-dump-directory=ir && inlinesim import ir -o facts.json")
        answers = {"big": True, "small": inlinesim.VETO, "other": False}
        inlinesim.open("p", program="facts.json").run(lambda call: answers[call.callee]).export("plan")
        remarks = shell(f"{clang} @plan/clang.flags -Rpass=inline 2>&1")
        self.assertIn("'big' inlined into 'top' to match profiling context", remarks)
        self.assertIn("'other' inlined into 'top'", remarks)
        self.assertNotIn("'small' inlined", remarks)


class Processes(unittest.TestCase):
    def test_threads_and_children_share_a_study(self):
        study = inlinesim.open("datasets/mawk")
        with concurrent.futures.ThreadPoolExecutor(4) as threads, \
                multiprocessing.get_context("fork").Pool(2) as children:
            sizes = [*threads.map(size_of, [study] * 8), *children.map(size_of, [study] * 2)]
        self.assertEqual(set(sizes), {size_of(study)})

    def test_an_interrupt_ends_a_comparison_on_threads(self):
        script = ("import inlinesim; inlinesim.compare('datasets', [lambda call: print(flush=True) or 0]"
                  " + ['cluster'] * 100000, jobs=2)")
        with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
            child.stdout.read(1)
            child.send_signal(signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", child.communicate()[1])


unittest.main()
