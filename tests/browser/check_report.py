#!/usr/bin/env python3
"""Opens reports of one case and of thousands in Chromium. It is no part of the default tests.

apt install chromium; pip install playwright; tests/browser/check_report.py build/spbench
"""

import itertools
import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import sync_playwright

KERNELS = ["rows", "slim", "sell", "ell", "mkl", "eigen", "merge", "bsr", "csc", "levels"]
AWKWARD_NAME = "<img src=x onerror=alert(1)> größe with a very long name indeed"
CLIPPED_TEXT = """() => [...document.querySelectorAll("svg text")].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.closest("svg").getBoundingClientRect();
    return inner.width > 0 && (inner.left < outer.left - 1 || inner.right > outer.right + 1);
}).map(text => text.textContent)"""


def made_up_records(tensors, kernels, thread_counts):
    chance = random.Random(1)
    for tensor, kernel, threads, k in itertools.product(
        tensors, kernels, thread_counts, [None, 16]
    ):
        ms = chance.uniform(1, 9) / threads
        yield {
            "name": f"{tensor}/{k}/{kernel}/t{threads}",
            "tensor": tensor,
            "op": "spmm" if k else "spmv",
            "k": k,
            "dtype": "f64",
            "format": kernel,
            "variant": kernel,
            "device": "cpu",
            "threads": threads,
            "status": "ok",
            "load_ms": 90,
            "compute_ms": ms,
            "compute_lo_ms": ms * 0.9,
            "compute_hi_ms": ms * 1.1,
            "limit_ms": ms / 2,
        }


def check(browser, folder, records):
    results, report = folder / "results.json", folder / "report.html"
    results.write_text(json.dumps({"results": records}))
    subprocess.run([sys.argv[1], "report", results, "-o", report], check=True)
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(error))
    page.goto(report.as_uri())
    assert events == [report.as_uri()], events
    for answer in page.locator("article").all():
        box = answer.bounding_box()
        assert box["y"] + box["height"] < 720, "an answer is below the first screen"
    assert page.evaluate("document.documentElement.scrollHeight") < 8000

    with page.expect_download() as download:
        page.get_by_role("button", name="Save SVG").first.click()
    assert ElementTree.parse(download.value.path()).getroot().tag.endswith("}svg")

    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate(CLIPPED_TEXT) == []
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    print(len(records), "cases: ok")


def main():
    tensors = [AWKWARD_NAME, *(f"tensor{number}" for number in range(59))]
    many = list(made_up_records(tensors, KERNELS, [1, 2, 4, 8, 24]))
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for records in (many[:1], many):
            check(browser, Path(folder), records)


if __name__ == "__main__":
    main()
