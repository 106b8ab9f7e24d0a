import os
import re
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import psutil
import pytest
from made_up import gauges, places
from playwright.sync_api import expect, sync_playwright

import ombros

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SCRIPT = "<script>alert(1)</script>"
PHONE = 390

pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("OMBROS_REQUIRE_BROWSER")), reason="Chromium is not installed"
)


class Server:
    def __init__(self, workspace):
        self.workspace, self.port = workspace, "0"
        self.start()

    def start(self):
        serve = ["serve", "--port", self.port, "--workspace", self.workspace]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "ombros", *serve], stdout=subprocess.PIPE, text=True
        )
        found = re.search(r"(http://127\.0\.0\.1:(\d+)/)\S+", self.process.stdout.readline())
        self.address, self.home, self.port = found[0], found[1], found[2]

    def stop(self):
        with self.process:
            self.process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("workspace"))
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "Install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*QUIET, "--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(browser, server):
    """A phone's screen, on which no script may fail and nothing may come from elsewhere."""
    page = browser.new_page(viewport={"width": PHONE, "height": 800})
    page.set_default_timeout(120_000)
    expect.set_options(timeout=30_000)
    problems, requests = [], []
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.address)
    yield page
    page.close()
    assert problems == []
    assert all(url.startswith((server.home, "data:")) for url in requests)


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()
    assert fits(page)


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click(timeout=300_000)
    assert fits(page)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") == PHONE


def test_mending_a_read_error(page, tmp_path):
    table = gauges(["Alto", "Bajo"], 6)
    table.loc[14, "rain"] = 2500  # March 1981 at Alto.
    places(table).to_csv(tmp_path / "places.csv", index=False)
    table.assign(other=table["rain"] / 2).set_axis(
        ["station", "date", "gauge_a", "gauge_b"], axis=1
    ).to_csv(tmp_path / "rain.csv", index=False)
    page.get_by_role("button", name="Read the files").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose a rainfall file")
    page.set_input_files("#files", tmp_path / "rain.csv")
    page.set_input_files("#locations", tmp_path / "places.csv")
    press(page, "Read the files")

    column, alert = page.get_by_label("Rain column"), page.get_by_role("alert")
    expect(alert).to_contain_text("“Rain column”")
    expect(alert).not_to_contain_text("--")
    expect(column).to_be_focused()
    expect(column).to_be_in_viewport()
    expect(alert).to_be_in_viewport()
    column.fill("gauge_a")
    page.get_by_label("Seasons", exact=True).fill("OND")
    press(page, "Apply and read again")

    expect(page.get_by_text("2 stations, 1980-01 to 1985-12")).to_be_visible()
    expect(page.get_by_text(re.compile("Read rain.csv.*gauge_a"))).to_be_visible()
    expect(page.get_by_text("Read places.csv")).to_be_visible()
    expect(page.locator("#picked")).to_have_text("1981-03: 2500 mm")
    press(page, "Leave out this month")
    expect(page.get_by_text("143 months with a value and 1 missing")).to_be_visible()
    page.locator("#station").select_option("Bajo")
    press(page, "Leave out this station")
    expect(page.get_by_text("71 months with a value and 1 missing")).to_be_visible()
    expect(page.get_by_label("Seasons", exact=True)).to_have_value("OND")


def test_only_the_options_that_apply_are_shown(page):
    press(page, "the Colorado example")
    shown = {}
    for work in ("Compare methods", "Iran study", "Forecast"):
        page.get_by_role("radio", name=re.compile(f"^{work}")).check()
        shown[work] = [n for n in ("method", "methods", "season") if page.is_visible(f"#{n}")]
        assert fits(page)
    assert shown == {
        "Compare methods": ["methods", "season"],
        "Iran study": [],
        "Forecast": ["method", "season"],
    }


def test_a_run_survives_back_and_a_restart_and_repeats_anywhere(page, server, tmp_path):
    table = gauges([SCRIPT, "تبریز"], 10)
    table[table["date"] < "1989"].to_csv(tmp_path / "rain.csv", index=False)
    page.set_input_files("#files", tmp_path / "rain.csv")
    press(page, "Read the files")
    page.get_by_label("Method", exact=True).select_option("persistence")
    page.get_by_label("Months ahead").select_option("1")
    page.get_by_label("Name of this run").fill("January")
    press(page, "Run")
    for worker in psutil.Process(server.process.pid).children():
        worker.suspend()  # So that it is still running however fast the machine is.
    expect(page.get_by_role("progressbar")).to_have_count(1)

    page.go_back()
    expect(page.get_by_label("Method", exact=True)).to_have_value("persistence")
    follow(page, "January")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()

    server.stop()
    server.start()
    page.goto(server.home)  # The browser has kept the key.
    expect(page.locator("li", has_text="January")).to_contain_text("Stopped with the server")
    follow(page, "January")
    press(page, "Resume")
    follow(page, "Read the report")
    expect(page.locator("body")).to_contain_text(SCRIPT)
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")

    server.stop()
    server.start()
    page.goto(server.home)
    follow(page, "January")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download everything").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "elsewhere")
    january = page.url

    table.to_csv(tmp_path / "rain.csv", index=False)
    follow(page, "Repeat with newer data")
    page.set_input_files("#files", tmp_path / "rain.csv")
    press(page, "Read again")
    expect(page.get_by_text("2 stations, 1980-01 to 1989-12")).to_be_visible()
    expect(page.get_by_label("Method", exact=True)).to_have_value("persistence")
    page.goto(f"{january}/settings")
    expect(page.get_by_text("2 stations, 1980-01 to 1988-12")).to_be_visible()

    page.goto(january)
    follow(page, "Delete")
    press(page, "Delete for good")
    assert not list(server.workspace.glob("runs/*/out"))

    issued = pd.read_csv(tmp_path / "elsewhere" / "forecast.csv")
    again = ombros.forecast(config=tmp_path / "elsewhere" / "settings.toml", jobs=1).forecast
    assert issued[["station", "target"]].to_numpy().tolist() == [
        [SCRIPT, "1989-01"],
        ["تبریز", "1989-01"],
    ]
    assert again["mean"].tolist() == pytest.approx(issued["mean"].tolist(), abs=0.06)
