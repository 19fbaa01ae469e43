"""usage: check_page.py FOLDER

Uses reports in Chromium as a reader would. FOLDER has odd.html, of odd-names.prof with no clean-up;
tuned.html, of a tuning with its tuned/tune.json; and what figures.py needs for the programs `c` and `cpp`.
"""

import json
import pathlib
import re
import sys
import urllib.parse

import claims
import figures
from browser import check_quiet_and_offline, chromium, click, one, open_page, settle, text, texts, visit
from selenium.webdriver import ActionChains, Chrome, Keys
from selenium.webdriver.remote.webelement import WebElement

TAG = "<img/src=x/onerror=document.title='ran'>"
ODD_NAMES = [TAG, "</script><b>bold</b>", "<!--<script>", "{{data}}&amp;", "=1+1", "$\\bad$", "NaN"]
CALLEES = "#calls tbody td:nth-child(2) > a"
VIEWS = ["answer", "settings", "setting&setting=1", "calls&call=0", "functions", "function&function=1",
         "contexts", "terms"]

# The least ratio of any shown text's luminance to that of the colour behind it.
LEAST_CONTRAST = """
const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
const behind = (e) => {
  const c = parts(getComputedStyle(e).backgroundColor);
  return c[3] === 0 ? behind(e.parentElement) : c;
};
const written = [...document.querySelectorAll('body *')]
  .filter((e) => e.offsetWidth && e.firstChild?.nodeType === 3);
return Math.min(...written.map((e) => {
  const ratio = light(parts(getComputedStyle(e).color)) / light(behind(e));
  return Math.max(ratio, 1 / ratio) * getComputedStyle(e).opacity;
}));
"""


def type_into(page: Chrome, selector: str, keys: str) -> None:
    one(page, selector).send_keys(Keys.CONTROL + "a" + Keys.NULL, keys or Keys.BACKSPACE)


def search(page: Chrome, view: str, wanted: str) -> None:
    visit(page, f"view={view}&q={urllib.parse.quote(wanted)}")


def press(page: Chrome, *keys: str) -> WebElement:
    ActionChains(page).send_keys(*keys).perform()
    settle(page)
    return page.switch_to.active_element


def box(page: Chrome, name: str) -> WebElement:
    return one(page, f"#flame button:nth-child({texts(page, '#flame button').index(name) + 1})")


def width_of(page: Chrome, name: str) -> float:
    return round(box(page, name).rect["width"] / box(page, "all").rect["width"], 2)


def check_guesses_are_said_first(page: Chrome) -> None:
    assert one(page, "body").text.startswith("The sizes in this report are guesses.")
    assert "points" not in text(page, "#cards")
    assert text(page, "#card-size").endswith("No setting is recommended from guesses.")


def check_names_stay_text(page: Chrome) -> None:
    visit(page, "view=contexts")
    assert set(ODD_NAMES) <= set(texts(page, "#flame button"))
    visit(page, "view=calls")
    assert set(ODD_NAMES) <= set(texts(page, CALLEES))
    click(page, "#calls-0")
    assert f"main:1 @ {TAG}" in texts(page, "#calls .detail dd")
    click(page, CALLEES)
    assert text(page, "#function-title") == TAG and page.title.startswith(TAG)
    assert not texts(page, "img") and "bold" not in texts(page, "b")


def check_zoom(page: Chrome) -> None:
    visit(page, "view=contexts")
    assert (width_of(page, TAG), width_of(page, "leaf")) == (0.4, 0.1)
    assert "fate-policy" in box(page, TAG).get_attribute("class")
    box(page, TAG).click()
    assert (width_of(page, TAG), width_of(page, "leaf")) == (1, 0.25)
    assert texts(page, "#flame button") == ["all", "main", TAG, "leaf"]
    assert text(page, "#flame-hidden").startswith("The zoomed box has 40.0% of all samples. Its caller is")
    ActionChains(page).move_to_element(box(page, "leaf")).perform()
    assert "(10.0% of all, 25.0% of the zoomed box)" in text(page, "#flame-detail")
    page.back()
    settle(page)
    assert width_of(page, TAG) == 0.4
    type_into(page, "#flame-search", "LEAF")
    assert texts(page, "#flame button:not(.dim)") == ["leaf"]
    assert text(page, "#flame-matched") == "1 function: 10.0% of all samples with callees, and 10.0% without."
    # main, leaf and the callees with an "a" lie over each other.
    type_into(page, "#flame-search", "a")
    assert "100.0% of all samples with callees, and 73.0% without" in text(page, "#flame-matched")


def check_search(page: Chrome) -> None:
    visit(page, "view=calls")
    cases: dict[str, list[str]] = {
        " Leaf": ["leaf"], "</script>": [ODD_NAMES[1]], "nan hot": ["NaN"], "l?a*f": ["leaf"], "absent": []}
    for wanted, callees in cases.items():
        type_into(page, "#search", wanted)
        assert texts(page, CALLEES) == callees, wanted
        assert text(page, "#found").startswith(f"{len(callees)} of 8 calls.")
    assert "No function here has “absent” in its name" in text(page, "#found")
    type_into(page, "#search", "")
    click(page, "#outcome option[value=called]")
    assert text(page, "#found").startswith("0 of 8 calls. The filters hide all 8 calls")
    page.refresh()
    assert one(page, "#outcome").get_attribute("value") == "called"
    for address in ("view=constructor", "view=function&function=99", "view=contexts&zoom=-1",
                    "view=setting&setting=x"):
        visit(page, address)
        assert len(texts(page, "section:not([hidden])")) == 1


def check_keyboard(page: Chrome) -> None:
    """From the tabs to a context, its function, a call's reasons, and back."""
    visit(page, "view=answer")
    one(page, "#to-contexts").send_keys(Keys.ENTER)
    settle(page)
    for _ in range(10):
        if press(page, Keys.TAB).text == "all":
            break
    assert press(page, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.LEFT, Keys.DOWN).text == "leaf"
    assert press(page, Keys.ENTER).accessible_name == "leaf, 10.0%, inlined by the sample loader"
    assert press(page, Keys.TAB, Keys.ENTER).text == "leaf" and "view=function" in page.current_url
    for _ in range(30):
        if press(page, Keys.TAB).text == "Why?":
            break
    assert press(page, Keys.ENTER).get_attribute("aria-expanded") == "true"
    press(page, Keys.TAB)
    assert text(page, "#meaning").startswith("sample loader: LLVM's first inliner")
    page.execute_script("history.go(-2)")
    settle(page)
    assert texts(page, "#flame button") == ["all", "main", TAG, "leaf"] and one(page, "#flame").is_displayed()


def check_flags(page: Chrome) -> None:
    visit(page, "view=settings")
    series = "return Chart.getChart(arguments[0]).data.datasets.map(s => s.label)"
    assert {"LLVM's default", "recommended", "frontier"} <= set(page.execute_script(series, "frontier"))
    assert {"LLVM's default", "upper bound"} <= set(page.execute_script(series, "bound"))
    click(page, "#heat-size a[title='llvm:hot-percentile=90,hot-callsite-threshold=225']")
    flags = text(page, "#setting-body pre")
    assert " -mllvm -profile-summary-cutoff-hot=900000 -mllvm -hot-callsite-threshold=225 -Wl," in flags
    click(page, "#setting-body .command button")
    assert text(page, "#setting-body .command button") == "Copied"
    press(page, Keys.TAB)
    assert text(page, "#setting-body .command button") == "Copy"
    visit(page, "view=calls")
    type_into(page, "#search", Keys.CONTROL + "v")
    assert one(page, "#search").get_attribute("value") == flags


def check_back_and_more(page: Chrome) -> None:
    visit(page, "view=settings")
    assert "the hottest chain of calls first" in text(page, "#comparison")
    cell = "#heat-size a[title='llvm:hot-percentile=90,hot-callsite-threshold=225']"
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", one(page, cell))
    scroll = page.execute_script("return scrollY")
    click(page, cell)
    assert scroll > page.execute_script("return scrollY") == 0
    page.back()
    settle(page)
    assert page.execute_script("return scrollY") == scroll
    assert one(page, ".left-by a") == one(page, cell) == page.switch_to.active_element
    visit(page, "view=functions&rows=200")
    while one(page, "#more-functions").is_displayed():
        before = len(texts(page, "#functions tbody tr"))
        one(page, "#more-functions").send_keys(Keys.ENTER)
        settle(page)
    assert page.switch_to.active_element == one(page, f"#functions tbody tr:nth-child({before + 1}) a")


def check_steps(page: Chrome) -> None:
    counts = []
    for step in "", "compile", "link":
        visit(page, f"view=calls&outcome=policy&step={step}")
        counts.append(int(text(page, "#found").split()[0].replace(",", "")))
    assert counts[0] == counts[1] + counts[2] and min(counts) > 0
    assert set(texts(page, "#calls .badge")) == {"inlined by the sample loader at the link"}


def check_every_view_is_readable(page: Chrome) -> None:
    page.set_window_size(800, 900)
    for view in VIEWS + ["contexts&q=parse"]:
        visit(page, f"view={view}")
        assert page.execute_script("return document.documentElement.scrollWidth <= innerWidth"), view
        assert page.execute_script(LEAST_CONTRAST) >= 4.5, view
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    visit(page, "view=settings")
    settle(page)
    assert page.execute_script("return document.documentElement.scrollWidth <= 390")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def check_cpp_names(page: Chrome) -> None:
    labels, names = page.execute_script("return [labels, report.names]")
    assert len(set(labels)) == len(labels) > len({name[0] for name in names})
    overload = page.execute_script(
        "return calls.find(c => labels[c.callee].includes(' #') && hintOf(c.callee)).callee")
    for spelling in labels[overload], *filter(None, names[overload]):
        search(page, "calls", spelling)
        assert page.execute_script("return namesMatching(stateQuery())[arguments[0]]", overload), spelling
        assert texts(page, CALLEES), spelling
    scopes = next(name[1] for name in names if name[1].startswith("std::__cxx11::"))
    for spelling in scopes.replace("__cxx11::", ""), scopes[:-2].removeprefix("std::__cxx11::") + "*":
        found = page.execute_script("return namesMatching(arguments[0])", spelling)
        assert found[[name[1] for name in names].index(scopes)], spelling
    search(page, "calls", "unsigned")
    assert "only in the namespaces, parameters or template arguments" in text(page, "#found")
    click(page, "#found a")
    assert texts(page, CALLEES)


def check_tuning(page: Chrome, tuning: dict) -> None:
    rows = [[figures.change(build[kind][key])
             for key in ("size_change", "cost_change") for kind in ("predicted", "measured")]
            for build in tuning["builds"]]
    assert texts(page, "#builds td:not(.text)") == sum(rows, []) and len(rows) == 2
    assert re.match(r"Tuned for size, and measured-25\.0% size \(predicted", text(page, "#card-tuned"))
    click(page, "#card-tuned a")
    assert text(page, "#setting-title").endswith(tuning["result"]["policy"])
    assert texts(page, "#changes .total")


def main() -> None:
    folder = pathlib.Path(sys.argv[1])
    with chromium() as page:
        open_page(page, folder / "odd.html")
        for check in (check_guesses_are_said_first, check_names_stay_text, check_zoom, check_search,
                      check_keyboard):
            check(page)
        check_quiet_and_offline(page)
        open_page(page, folder / "tuned.html")
        check_tuning(page, json.loads((folder / "tuned/tune.json").read_text()))
        figures.check(page, folder / "c")
        for check in (check_flags, check_back_and_more, check_steps, claims.check_flips,
                      claims.check_commands_find_their_calls, claims.check_counts,
                      claims.check_choice_of_setting):
            check(page)
        figures.check(page, folder / "cpp")
        check_cpp_names(page)
        check_every_view_is_readable(page)
        claims.check_confirming(page, folder / "cpp")
        check_quiet_and_offline(page)


main()
