"""Holds what a report tells its reader to do against the commands that it names.

A program is given as for figures.py.
"""

import json
import pathlib
import shlex
import subprocess

from browser import click, one, open_page, settle, text, texts, visit
from selenium.webdriver import ActionChains, Chrome

# The figures of three real builds in turn: the default, a faster one, and a smaller one.
BUILDS = 'echo >>"$0.runs"; printf "400 100\\n390 97\\n300 100\\n" | sed -n "$(wc -l <"$0.runs")p"\n'

# Widens the frontier's points until all overlap, and gives the last that is alone in its place.
OVERLAP = """
const chart = Chart.getChart('frontier');
chart.options.elements.point.hitRadius = chart.width;
chart.update();
const dots = chart.data.datasets.flatMap((series, s) => series.data.flatMap(({point}, i) => {
  const {x, y} = chart.getDatasetMeta(s).data[i];
  return point ? [{x, y, index: report.points.indexOf(point)}] : [];
}));
const apart = (a, b) => a.index === b.index || Math.hypot(a.x - b.x, a.y - b.y) > 6;
const dot = dots.findLast((each) => each.index !== dots[0].index && dots.every((it) => apart(each, it)));
return [dot.x - chart.width / 2, dot.y - chart.height / 2, dot.index];
"""


def run_json(command: str, *more: str) -> dict:
    words = [*shlex.split(command), *more, "--format", "json"]
    return json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))


def calls_where(page: Chrome, condition: str) -> list[dict]:
    """The page's calls, hottest first, for which some JavaScript about `c` is true."""
    return page.execute_script(f"return calls.filter(c => {condition})")


def open_call(page: Chrome, call: dict) -> str:
    visit(page, f"view=calls&rows={call['id'] + 1}&call={call['id']}")
    return text(page, "#calls .detail")


def check_flips(page: Chrome) -> None:
    """Every row that says what would change it is held to the command under it."""
    rows = calls_where(page, "make('div', explainCall(c)).textContent.includes('would change')")
    assert len(rows) >= 3
    for call in rows:
        open_call(page, call)
        shown = [shlex.split(option)[1] for option in texts(page, "#calls .detail li code")]
        explained = run_json(text(page, "#calls .detail pre"), "--top", "1")["explained"][0]
        found = [flip["policy"] for flip in explained["flips"] + (explained["cleanup_flips"] or [])]
        assert shown and len(set(shown)) == len(shown) and set(shown) <= set(found), (call, shown, found)


def check_commands_find_their_calls(page: Chrome) -> None:
    for call in calls_where(page, "c.policyReason >= 0 && c.id % 97 === 0")[:5]:
        open_call(page, call)
        explained = run_json(text(page, "#calls .detail pre"), "--no-flip")["explained"]
        reason = page.execute_script("return report.reasons[arguments[0]][0]", call["policyReason"])
        found = [(each["line"], each["column"], each["reason"]) for each in explained]
        assert (call["line"], call["column"], reason) in found


def check_counts(page: Chrome) -> None:
    under_hot_count = "c.turns.some(t => report.reasons[t[1]][0] === '{}' && t[2] < subject.hot_count)"
    assert not calls_where(page, under_hot_count.format("hot"))
    call = calls_where(page, under_hot_count.format("locally-hot"))[0]
    assert "60 times for each entry" in open_call(page, call)
    call = calls_where(page, "c.turns.length > 1 && c.turns[0][2] !== c.turns[1][2]")[0]
    assert f"That is not the {call['turns'][0][2]:,} above: " in open_call(page, call)


def check_choice_of_setting(page: Chrome) -> None:
    visit(page, "view=setting&setting=9999")
    assert text(page, "#setting-title") == "No such setting" and not texts(page, "#setting-body pre")
    visit(page, "view=settings")
    settle(page)
    x, y, index = page.execute_script(OVERLAP)
    plot = one(page, "#frontier")
    ActionChains(page).move_to_element_with_offset(plot, round(x), round(y)).click().perform()
    settle(page)
    settle(page)
    assert page.current_url.endswith(f"#view=setting&setting={index}")


def check_confirming(page: Chrome, stem: pathlib.Path) -> None:
    """Runs the command on the card for size, and then reads the report of that tuning."""
    visit(page, "view=answer")
    setting = text(page, "#card-size code")
    folder, script = stem.with_suffix(".tuned"), stem.with_suffix(".sh")
    script.write_text(BUILDS)
    command = text(page, "#card-size pre").replace("./YOUR-SCRIPT", shlex.quote(f"sh {script}"))
    builds = run_json(command, "--points", "10", "--builds", "3", "--out", str(folder))["builds"]
    assert builds[1]["policy"] == setting and builds[1]["measured"]["size"] == 390

    tuned = stem.with_suffix(".tuned.html")
    inputs = stem.with_suffix(".inputs").read_text().split()
    subprocess.check_call(["inlinesim", "report", *inputs, "--tuned", folder, "-o", tuned,
                           "--vary", "hot-percentile=99.9", "--vary", "hot-callsite-threshold=3000"])
    open_page(page, tuned)
    assert text(page, "#card-speed").startswith("Best for speed, measured-3.0% run cost")
    assert text(page, "#card-speed code") == setting
    click(page, "#card-speed a")
    assert text(page, "#setting-body").startswith("Measured: -2.5% size, -3.0% run cost.")
    visit(page, "view=settings")
    roles = texts(page, "#comparison td > b")
    assert [role for role in roles if "size" in role] == ["Chosen by tune; Best for size"]
