"""Holds the counts and shares of a report against `run --format json` and the profile.

For a program NAME, it takes NAME.html, the profile as text in NAME.prof, and in NAME.inputs the arguments
that name both.
"""

import collections
import json
import pathlib
import re
import subprocess
import urllib.parse

from browser import click, open_page, text, texts, visit
from selenium.webdriver import Chrome

Profile = list[tuple[list[str], int]]
CELLS = ("return [...document.querySelectorAll(arguments[0])]"
         ".map(row => [...row.children].slice(1).map(c => c.textContent))")


def change(value: float) -> str:
    return f"{value:+.1%}" if abs(value) >= 0.0005 else "0.0%"


def number(cell: str) -> int:
    return int(cell.replace(",", ""))


def run(stem: pathlib.Path, policy: str) -> dict:
    inputs = stem.with_suffix(".inputs").read_text().split()
    command = ["inlinesim", "run", *inputs, "--policy", policy, "--format", "json"]
    return json.loads(subprocess.check_output(command))


def read_profile(path: pathlib.Path) -> Profile:
    """Each context's functions, and the sum of its records."""
    return [([re.sub(r":[\d.]+$", "", frame) for frame in chain.split(" @ ")],
             sum(map(int, re.findall(r"(?m)^ [\d.]+: (\d+)", body))))
            for chain, body in re.findall(r"(?m)^\[(.*)\]:\d+:\d+\n((?: .*\n)*)", path.read_text())]


def check_answer(page: Chrome, stem: pathlib.Path, usual: dict) -> None:
    summary = usual["summary"]
    assert f"{usual['inputs']['samples']:,} samples" in text(page, "#simulated")
    said = [number(each) for each in re.findall(r"\d[\d,]+", text(page, "#card-default"))]
    assert said == [summary[key] for key in ("text_bytes", "text_bytes_low", "text_bytes_high", "calls")]
    stack = usual["stack"]
    deepest = f"about {stack['deepest_bytes']:,} bytes, in {len(stack['deepest'])} frames"
    assert deepest in text(page, "#stack")
    for goal in "size", "speed":
        visit(page, "view=answer")
        if goal == "speed" and "No setting tried here" in text(page, "#card-speed"):
            continue
        other = run(stem, text(page, f"#card-{goal} code"))
        size = other["summary"]["bloat_vs_default"]
        cost = other["summary"]["instructions"] / summary["instructions"] - 1
        assert (size < 0 and cost <= 0.01) if goal == "size" else (cost < 0 and size <= 0)
        on_card = texts(page, f"#card-{goal} .figure, #card-{goal} .change")
        assert on_card == [change(size), change(cost)][::1 if goal == "size" else -1]
        click(page, f"#card-{goal} a")
        total = [number(cell) for cell in page.execute_script(CELLS, "#changes .total")[0]]
        before, after, calls_before, calls = (
            sum(row[key] for row in result["functions"])
            for key in ("text_bytes", "calls") for result in (usual, other))
        assert total == [before, after, after - before, calls - calls_before]


def check_calls(page: Chrome, usual: dict) -> None:
    """Each of run's decisions belongs to one row, and a row that says "not inlined" has no inlining."""
    decisions = usual["decisions"] + usual["cleanup_decisions"]
    theirs: collections.Counter[tuple] = collections.Counter(
        (d["line"], d["column"], 2 * (d["step"] == "link") + (d["stage"] == "cleanup"),
         d["reason"], d["count"], d["cost"], d["threshold"])
        for d in decisions)
    calls, reasons = page.execute_script("return [calls, report.reasons]")
    ours = collections.Counter(
        (call["line"], call["column"], turn[0], reasons[turn[1]][0], *turn[2:5])
        for call in calls for turn in call["turns"])
    assert not ours - theirs and sum(call["decisions"] for call in calls) == len(decisions)
    for call in calls:
        inlined = any(reasons[turn[1]][2] for turn in call["turns"])
        assert inlined == (call["fate"] in ("policy", "cleanup")), call
    fates = collections.Counter(call["fate"] for call in calls)
    if len({d["module"] for d in decisions}) == 1:
        assert fates["policy"] == usual["summary"]["inlined"]
        assert fates["cleanup"] == usual["summary"]["cleanup_inlined"]
    visit(page, "view=answer")
    assert sorted(number(each.split()[0]) for each in texts(page, "#tally li a")) == sorted(fates.values())
    for fate, count in fates.items():
        visit(page, f"view=calls&outcome={fate}")
        assert text(page, "#found").startswith(f"{count:,} of {len(calls):,} calls")
    visit(page, "view=calls&call=0")
    assert number(text(page, "#calls tbody td")) == max(d["count"] for d in decisions)
    assert f"hot count of {usual['summary']['hot_count']:,}" in text(page, "#calls .detail")


def check_functions(page: Chrome, usual: dict) -> None:
    visit(page, "view=functions&rows=100000")
    rows = [[number(cell) for cell in row] for row in page.execute_script(CELLS, "#functions tbody tr")]
    callees = [row for row in usual["callees"] if row["name"] != "(indirect)"]
    for column, theirs, key in [(1, usual["functions"], "text_bytes"), (3, callees, "text_bytes"),
                                (4, callees, "calls"), (5, usual["functions"], "stack_bytes")]:
        ours = sorted(row[column] for row in rows if row[column])
        assert ours == sorted(row[key] for row in theirs if row[key]), column
    bloat = sum(row[1] for row in rows) / sum(row[0] for row in rows) - 1
    assert abs(bloat - usual["summary"]["bloat"]) < 0.002


def check_shares(page: Chrome, profile: Profile) -> None:
    labels = dict(page.execute_script(
        "return labels.map((label, name) => [symbolOf(name), label.toLowerCase()])"))
    whole = sum(samples for _, samples in profile)
    for wanted in "parse", "str", "e":
        under = sum(samples for chain, samples in profile
                    if any(wanted in labels.get(name, "") for name in chain))
        own = sum(samples for chain, samples in profile if wanted in labels.get(chain[-1], ""))
        visit(page, f"view=contexts&q={urllib.parse.quote(wanted)}")
        shares = f" {under / whole:.1%} of all samples with callees, and {own / whole:.1%} without."
        assert not under or text(page, "#flame-matched").endswith(shares)
    # The pointer may rest on a box.
    page.execute_script("byId('flame').dispatchEvent(new Event('mouseleave'))")
    assert own and f"{whole:,} samples" in text(page, "#flame-detail")
    deepest = page.execute_script(
        "return contexts.reduce((a, b) => callersOf(b.id).length > callersOf(a.id).length ? b : a).id")
    visit(page, f"view=contexts&zoom={deepest}")
    assert len(texts(page, "#flame .above")) == max(len(chain) for chain, samples in profile if samples)


def check(page: Chrome, stem: pathlib.Path) -> None:
    open_page(page, stem.with_suffix(".html"))
    usual = run(stem, "llvm")
    check_answer(page, stem, usual)
    check_calls(page, usual)
    check_functions(page, usual)
    check_shares(page, read_profile(stem.with_suffix(".prof")))
