"""usage: run.py PLUGIN (STUDY BUILD)...

Times episodes of Env against those of clang's interactive inliner, and a Python policy against the same in C.
BUILD is the study's default build, with the IR that the sample loader receives.
"""

import json
import os
import pathlib
import random
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import inlinesim

INLINE_CHANCE = 0.25
TYPE_BYTES = {"int64_t": 8, "float": 4}


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def least_times(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, as noise comes in spells."""
    return [min(times) for times in zip(*([seconds(job) for job in jobs] for _ in range(rounds)))]


def env_episode(env: inlinesim.Env, coin: random.Random) -> None:
    env.reset()
    done = False
    while not done:
        _, _, done, _, _ = env.step(coin.random() < INLINE_CHANCE)


def clang_episode(work: pathlib.Path, profile: pathlib.Path, coin: random.Random) -> None:
    """Its reward would be the object's size. The protocol is that of LLVM's InteractiveModelRunner."""
    command = ["clang-19", "-O2", "-c", "module.bc", f"-fprofile-sample-use={profile}", "-w", "-mllvm",
               "-enable-ml-inliner=release", "-mllvm", "-inliner-interactive-channel-base=channel"]
    steps = 0
    with subprocess.Popen(command, cwd=work, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as clang:
        questions, answers = clang.stdout, clang.stdin
        assert questions and answers
        features = json.loads(questions.readline())["features"]
        size = sum(TYPE_BYTES[each["type"]] * each["shape"][0] for each in features)
        for line in questions:
            if line.startswith(b'{"observation"'):
                questions.read(size + 1)
                os.write(answers.fileno(), struct.pack("q", coin.random() < INLINE_CHANCE))
                steps += 1
    if clang.returncode or not steps:
        raise SystemExit("clang's episode failed")


def time_episodes(study: inlinesim.Study, build: pathlib.Path) -> list[float]:
    coin, env = random.Random(1), inlinesim.Env(study)
    with tempfile.TemporaryDirectory() as scratch:
        work = pathlib.Path(scratch)
        subprocess.check_call(["llvm-as-19", *build.glob("dumps/*.ll"), "-o", work / "module.bc"])
        for end in "in", "out":
            (work / f"channel.{end}").symlink_to(f"/dev/std{end}")
        theirs, ours = [], []
        for _ in range(3):
            theirs.append(seconds(lambda: clang_episode(work, build / "plan/input.prof", coin)))
            ours.append(statistics.mean(seconds(lambda: env_episode(env, coin)) for _ in range(20)))
    return [min(theirs), min(ours)]


def pays(calls: Any) -> Any:
    return (calls.call_count > 0) & (calls.call_count > 10 * calls.growth) & (calls.is_recursive == 0)


def time_policies(study: inlinesim.Study, plugin: str) -> list[float]:
    policies: list[Any] = [plugin, inlinesim.batched(pays), pays]
    if len({study.run(policy).summary["text_bytes"] for policy in policies[:2]}) > 1:
        raise SystemExit(f"{study}: the batches of C and of Python differ")

    def job(policy: Any) -> Callable[[], object]:
        return lambda: study.run(policy).summary

    return least_times(15, *map(job, policies))


def main(plugin: str, *arguments: str) -> None:
    print("| Program | clang's episode, s | `Env`'s, ms | Times as fast "
          "| C policy, ms | Batched, times that | Call by call |\n|---|--:|--:|--:|--:|--:|--:|")
    rows = []
    for path, build in zip(arguments[::2], arguments[1::2]):
        study = inlinesim.open(path)
        theirs, ours = time_episodes(study, pathlib.Path(build))
        in_c, batched, by_call = time_policies(study, plugin)
        rows.append([theirs, ours * 1e3, theirs / ours, in_c * 1e3, batched / in_c, by_call / in_c])
        show(pathlib.Path(build).parents[1].name, rows[-1])
    show("Geometric mean", [statistics.geometric_mean(column) for column in zip(*rows)])


def show(name: str, row: list[float]) -> None:
    print("| {} | {:.1f} | {:.1f} | {:.0f} | {:.1f} | {:.1f} | {:.1f} |".format(name, *row), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
