"""Headless Chromium with a report open, for the checks here and for bench/report."""

import contextlib
import os
import pathlib
import shutil
from typing import Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

QUIET = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1400,1000"]


def find(program: str) -> str:
    path = shutil.which(program)
    assert path, f"{program} is not installed"
    return path


@contextlib.contextmanager
def chromium() -> Iterator[webdriver.Chrome]:
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium")
    # Chromium refuses to start its sandbox as root.
    for argument in QUIET + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # The driver is on loopback, which no proxy can reach.
    options.ignore_local_proxy_environment_variables()
    driver = webdriver.Chrome(service=Service(find("chromedriver")), options=options)
    try:
        yield driver
    finally:
        driver.quit()


def open_page(driver: webdriver.Chrome, path: pathlib.Path) -> None:
    driver.get(path.resolve().as_uri())


def visit(page: webdriver.Chrome, address: str) -> None:
    """Goes to what follows the "#", and waits until the page has drawn it."""
    page.execute_async_script(
        "const [address, done] = arguments; if (location.hash === address) done();"
        "addEventListener('hashchange', () => setTimeout(done), {once: true}); location.hash = address",
        "#" + address)


def settle(page: webdriver.Chrome) -> None:
    page.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")


def one(page: webdriver.Chrome, selector: str) -> WebElement:
    return page.find_element(By.CSS_SELECTOR, selector)


def click(page: webdriver.Chrome, selector: str) -> None:
    one(page, selector).click()
    settle(page)


def texts(page: webdriver.Chrome, selector: str) -> list[str]:
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


def text(page: webdriver.Chrome, selector: str) -> str:
    return texts(page, selector)[0]


def check_quiet_and_offline(page: webdriver.Chrome) -> None:
    assert page.get_log("browser") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
