"""The report as a reader meets it, in headless Chromium."""

import os
import shutil

import networkx as nx
import numpy as np
import pytest

import factions as fx
from factions.report import report
from factions.report.page import render

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
DRIVER = shutil.which("chromedriver")
FLAGS = [
    "headless",
    "disable-gpu",
    "disable-quic",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
    "disable-sync",
]
ODD_NAMES = [
    "</script><b id=made>bold</b>",
    "<!--<script>",
    "$title & $5",
    '"quoted" \\ back',
    "東京",
    "القاهرة",
    "Zoë",
    "007",
    "7",
    "18446744073709551617",
]

pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs chromium and chromedriver")


class Page:
    def __init__(self, browser, folder, html):
        file = folder / "report.html"
        file.write_text(html, encoding="utf-8")
        browser.get(file.as_uri())
        self.browser = browser

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def read(self, selector, field="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])"
        return self.browser.execute_script(script, selector, field)

    def names(self):
        return self.read("td.name")

    def search(self, text):
        self.one("#search").clear()
        self.one("#search").send_keys(text)
        return self.names()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    for flag in [*FLAGS, f"user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        driver.set_window_size(1100, 900)
        yield driver


@pytest.fixture(scope="module")
def odd_report():
    graph = nx.complete_graph(ODD_NAMES)
    for u, v in graph.edges:
        graph.edges[u, v]["weight"] = 1 if (u in ODD_NAMES[:6]) == (v in ODD_NAMES[:6]) else -1
    graph.edges[ODD_NAMES[:2]]["weight"] = -1
    return report(graph, title="<i id=made>R&D</i> $names")


def test_the_page_loads_cleanly_and_names_stay_text(browser, tmp_path, odd_report):
    page = Page(browser, tmp_path, odd_report)
    assert sorted(page.names()) == sorted(ODD_NAMES)
    assert page.read("h1") == [browser.title] == ["<i id=made>R&D</i> $names"]
    assert page.read("#made") == []
    assert min(page.read("img", "naturalWidth")) > 0
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.get_log("browser") == []


def test_search_filter_and_sort(browser, tmp_path, odd_report):
    page = Page(browser, tmp_path, odd_report)
    assert page.search("東") == ["東京"]
    assert page.search("ZOE") == ["Zoë"]
    assert page.search("7")[0] == "7"
    assert page.search("nobody") == []
    assert page.read("#status") == ["No nodes match"]
    page.search("007")
    page.one("td:last-child button").click()
    assert sorted(page.search(" ")) == sorted(ODD_NAMES[6:])
    page.one("#filter").click()
    page.one("th:nth-child(3) button").click()
    assert page.read("td:nth-child(3)") == list("6666554444")


def test_the_page_fits_a_phone(browser, tmp_path, odd_report):
    metrics = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    width = Page(browser, tmp_path, odd_report).read("html", "scrollWidth")[0]
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width <= 380


def test_a_large_table_shows_a_page_at_a_time_and_searches_every_node(browser, tmp_path):
    graph = fx.generate.block_model(100_000).graph
    page = Page(browser, tmp_path, render(graph, [], "Large", 0))
    first = page.names()
    assert first[0] == str(np.argmax(graph.degrees))
    page.one("#next").click()
    assert page.read("#status") == ["26\N{EN DASH}50 of 100,000"]
    assert set(first).isdisjoint(page.names())
    assert page.search("99999") == ["99999"]
