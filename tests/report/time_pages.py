"""usage: time_pages.py PAGE...

Prints each page's size, the time from navigation until it has run and been drawn, and the processor
time of its renderer by then, which other work on the machine disturbs less. Each page has a new browser.
"""

import pathlib
import sys

from browser import chromium, open_page

DRAWN = "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](performance.now())))"

print(f"{'page':10} {'MB':>6} {'seconds':>8} {'of CPU':>8}")
for path in map(pathlib.Path, sys.argv[1:]):
    with chromium() as page:
        page.execute_cdp_cmd("Performance.enable", {})
        open_page(page, path)
        seconds = page.execute_async_script(DRAWN) / 1000
        listed = page.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        metrics = {each["name"]: each["value"] for each in listed}
        assert page.get_log("browser") == []
    print(f"{path.stem:10} {path.stat().st_size / 1e6:6.2f} {seconds:8.2f} {metrics['ProcessTime']:8.2f}")
