"""usage: check_page.py ODD.html REAL.html

Uses two reports in Chromium as a reader would. The first is of odd-names.prof with no clean-up, and the second
of a real program.
"""

import pathlib
import sys

from browser import chromium, open_page
from selenium.webdriver import Chrome, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

TAG = "<img/src=x/onerror=document.title='ran'>"
ODD_NAMES = [TAG, "</script><b>bold</b>", "<!--<script>", "{{data}}&amp;", "=1+1", "$\\bad$", "NaN"]


def one(page: Chrome, selector: str) -> WebElement:
    element = page.find_element(By.CSS_SELECTOR, selector)
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def texts(page: Chrome, selector: str) -> list[str]:
    return page.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


def type_into(page: Chrome, selector: str, text: str) -> None:
    one(page, selector).send_keys(Keys.CONTROL + "a" + Keys.NULL, text or Keys.BACKSPACE)


def box(page: Chrome, name: str) -> WebElement:
    return one(page, f"#flame button:nth-child({texts(page, '#flame button').index(name) + 1})")


def width_of(page: Chrome, name: str) -> float:
    return round(box(page, name).rect["width"] / box(page, "all").rect["width"], 2)


def check_names_stay_text(page: Chrome) -> None:
    assert set(ODD_NAMES) <= set(texts(page, "#flame button"))
    assert set(ODD_NAMES) <= set(texts(page, "#decisions td:nth-child(2)"))
    box(page, TAG).click()
    assert TAG in one(page, "#flame-detail").text
    one(page, "#flame-reset").click()
    one(page, "#decisions tbody tr").click()
    assert f"Context: main:1 @ {TAG}" in one(page, "#decisions .detail").text
    assert not texts(page, "img, td b, #flame b")
    assert page.title == "inlinesim: llvm:cleanup=0"


def check_zoom(page: Chrome) -> None:
    assert (width_of(page, TAG), width_of(page, "leaf")) == (0.4, 0.1)
    assert "fate-policy" in box(page, TAG).get_attribute("class")
    box(page, TAG).click()
    assert (width_of(page, TAG), width_of(page, "leaf")) == (1, 0.25)
    assert texts(page, "#flame button") == ["all", "main", TAG, "leaf"]
    box(page, "main").click()
    assert width_of(page, TAG) == 0.4
    type_into(page, "#flame-search", "LEAF")
    assert texts(page, "#flame button:not(.dim)") == ["leaf"]
    assert one(page, "#flame-matched").text == "10.0% of samples"


def check_search(page: Chrome) -> None:
    cases: dict[str, list[str]] = {" Leaf": ["leaf"], "</script>": [ODD_NAMES[1]], "nan hot": ["NaN"], "absent": []}
    for text, callees in cases.items():
        type_into(page, "#search", text)
        assert texts(page, "#decisions tbody td:nth-child(2)") == callees, text
        assert one(page, "#found").text == f"{len(callees)} of 8 decisions"
    type_into(page, "#search", "")
    assert one(page, "#found").text == "8 of 8 decisions"
    one(page, "#outcome option[value=no]").click()
    assert one(page, "#found").text == "0 of 8 decisions"


def check_flags(page: Chrome) -> None:
    one(page, "#heat-bloat td[title='llvm:hot-percentile=90,hot-callsite-threshold=225']").click()
    assert one(page, "#flags").text.endswith(" -mllvm -profile-summary-cutoff-hot=900000 -mllvm -hot-callsite-threshold=225")
    one(page, "#copy").click()
    type_into(page, "#search", Keys.CONTROL + "v")
    assert one(page, "#search").get_attribute("value") == one(page, "#flags").text
    one(page, "#comparison tbody tr:last-child").click()
    assert one(page, "#flags").text.endswith(" --policy cluster --out plan")


def check_plots(page: Chrome) -> None:
    series = "return Chart.getChart(arguments[0]).data.datasets.filter(s => s.data.length).map(s => s.label)"
    assert {"LLVM's default", "frontier"} <= set(page.execute_script(series, "frontier"))
    assert {"LLVM's default", "upper bound"} <= set(page.execute_script(series, "bound"))
    assert texts(page, "#bloat-functions .total td")[2] == texts(page, "#headline b")[1]
    assert len(texts(page, "#decisions tbody tr")) == 50
    one(page, "#more").click()
    assert len(texts(page, "#decisions tbody tr")) > 50


def check_quiet_and_offline(page: Chrome) -> None:
    assert page.get_log("browser") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def main() -> None:
    with chromium() as page:
        open_page(page, pathlib.Path(sys.argv[1]))
        for check in check_names_stay_text, check_zoom, check_search, check_quiet_and_offline:
            check(page)
        open_page(page, pathlib.Path(sys.argv[2]))
        for check in check_plots, check_flags, check_quiet_and_offline:
            check(page)


main()
