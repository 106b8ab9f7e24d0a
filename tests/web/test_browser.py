import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from made_up import gauges
from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def address():
    with subprocess.Popen(
        [sys.executable, "-m", "ombros", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("OMBROS_REQUIRE_BROWSER")), reason="Chromium is not installed"
)
def test_upload_run_read_and_download(address, tmp_path):
    assert CHROMIUM, "Install Chromium"
    gauges([SCRIPT, "تبریز"], 9).to_csv(tmp_path / "rain.csv", index=False)
    problems, requests = [], []
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(
            viewport={"width": 390, "height": 800}
        )
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.set_input_files("input[name=files]", tmp_path / "rain.csv")
        page.get_by_role("button", name="Read the files").click()
        expect(page.get_by_text("2 stations, 1980-01 to 1988-12")).to_be_visible()
        page.select_option("select[name=method]", "linear")
        page.get_by_role("button", name="Run", exact=True).click()
        page.get_by_role("link", name="Read the report").click(timeout=240_000)

        shown = page.locator(".station:visible h3")
        expect(shown).to_have_text(SCRIPT)
        page.select_option("#picker", "تبریز")
        expect(shown).to_have_text("تبریز")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.locator("#all-stations").get_by_role("button", name="Expected").click()
        amounts = page.locator("#all-stations td:nth-child(3)").all_inner_texts()

        page.go_back()
        with page.expect_download() as download:
            page.get_by_role("link", name="forecast.csv").click()
        forecast = pd.read_csv(download.value.path())
    assert forecast["station"].tolist() == [SCRIPT] * 3 + ["تبریز"] * 3
    assert amounts == [f"{value:.0f}" for value in sorted(forecast["mean"])]
    assert problems == []
    assert all(url.startswith((address, "data:")) for url in requests)
