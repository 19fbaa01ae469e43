"""Headless Chromium with a report open, for check_page.py and bench/report."""

import contextlib
import os
import pathlib
import shutil
from typing import Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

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
