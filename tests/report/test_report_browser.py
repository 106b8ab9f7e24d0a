"""The report as a reader uses it."""

import io
import os
import shutil
from dataclasses import replace

import pandas as pd
import pypdf
import pytest
from playwright.sync_api import expect, sync_playwright

from ombros import report
from ombros.report import outlook

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("OMBROS_REQUIRE_BROWSER")), reason="Chromium is not installed"
)
PATIENCE = 120_000


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "Install Chromium"
    expect.set_options(timeout=PATIENCE / 4)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def tab(browser):
    tab, problems = browser.new_page(), []
    tab.set_default_timeout(PATIENCE)
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert not problems


@pytest.fixture
def address(network, network_folder):
    return (network_folder / "report.html").as_uri()


def shows(tab, name):
    expect(tab.locator(".station:visible > h3")).to_have_text(name)
    expect(tab.locator("#picker")).to_have_value(name)


def test_the_picker_the_map_links_and_back_agree_on_the_station(tab, address, network):
    first = network.stations["station"][0]
    tab.goto(address)
    shows(tab, first)
    tab.select_option("#picker", "تبریز")
    shows(tab, "تبریز")
    link = tab.url
    tab.locator(".atlas svg a", has_text="=1+1").locator("circle").click()
    shows(tab, "=1+1")
    expect(tab.locator(".station:visible > h3")).to_be_in_viewport()
    tab.goto("about:blank")
    for name in ("=1+1", "تبریز", first):
        tab.go_back()
        shows(tab, name)
    tab.goto("about:blank")
    tab.goto(link)
    shows(tab, "تبریز")


def test_one_map_and_one_table_follow_their_menus(tab, address, network):
    tab.goto(address)
    titles = tab.locator(".atlas svg [font-weight=bold]:visible")
    expect(titles).to_have_text(["Likeliest third, Jan 2002"])
    tab.select_option(".quantity", "Expected value")
    tab.select_option(".period", "March 2002")
    expect(titles).to_have_text(["Expected, Mar 2002"])
    march = network.rows("forecast", lead=3)
    expect(tab.locator(".places output")).to_have_text(
        [f"{mean:.0f}\xa0mm" for mean in march["mean"]]
    )
    tab.select_option(".quantity", "Drought index now (SPI-3)")
    expect(titles).to_have_text(["Drought index, December 2001"])

    tab.select_option("#all-stations .choice", "March 2002")
    table = tab.locator("#all-stations table:visible")
    table.get_by_role("button", name="Expected").press("Enter")
    rising = [f"{mean:.0f}" for mean in sorted(march["mean"])]
    expect(table.locator("td:nth-child(2)")).to_have_text(rising)


@pytest.mark.parametrize("run", ["network", "season"])
def test_a_phone_shows_numbers_beside_each_name(tab, run, request):
    request.getfixturevalue(run)
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto((request.getfixturevalue(f"{run}_folder") / "report.html").as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    cells = tab.locator("#all-stations table:visible tbody tr").first.locator("td")
    normal = cells.nth(3).bounding_box()
    assert normal["x"] + normal["width"] <= 390


def test_a_printed_table_repeats_its_headings_and_fits_the_paper(
    tab, network, tmp_path, monkeypatch
):
    page = outlook.page(network)
    section = next(section for section in page.before if section.title == "All stations")
    table = section.tables[1]
    frame = pd.concat([table.frame] * 10).assign(Station=[f"Gauge{n}" for n in range(80)])
    long = replace(section, tables=[section.tables[0], replace(table, frame=frame, links=())])
    monkeypatch.setattr(outlook, "page", lambda run: type(page)([long]))
    report.write(network, tmp_path)
    tab.goto((tmp_path / "report.html").as_uri())
    sheets = [sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(tab.pdf())).pages]
    with_rows = [text for text in sheets if "Gauge" in text]
    assert len(with_rows) >= 2
    assert all("Wetter" in text and "Trust it?" in text for text in with_rows)
    assert "Gauge79" in with_rows[-1]
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 718, "height": 1000})  # A4, less its margins.
    assert tab.evaluate("document.documentElement.scrollWidth") == 718
