"""The terminal, the tables, the report, the bulletin and the page give the same findings."""

import contextlib
import io
import re
import time

import numpy as np
import pandas as pd
import pytest
from made_up import command, gauges
from markupsafe import Markup
from scipy.signal import lfilter

from ombros.web.app import create_app
from ombros.web.jobs import Jobs
from ombros.web.workspace import Workspace

OPTIONS = {"method": "linear", "season": "JFM,FMA", "leads": "1"}
SOUND = ["Alder", "Birch", "Cedar", "Elm", "Fir"]


def records():
    """Rain that follows slow swings and ends dry. One gauge is young, and one has closed."""
    swings = 0.08 * lfilter([1], [1, -0.96], np.random.default_rng(3).normal(size=12 * 45))
    swings[-14:] = -0.8
    table = gauges([*SOUND, "Young", "Closed"], 45, signal=swings, start=1960)
    lost = (table["station"] == "Young") & (table["date"] < "1990")
    return table[~lost & ~((table["station"] == "Closed") & (table["date"] > "1995-06"))]


def plain(markup):
    visible = re.sub(r"<(style|script|svg).*?</\1>", "", markup, flags=re.S)
    return " ".join(Markup(visible.replace("<", " <")).striptags().split())


def on_the_page(table, folder):
    workspace = Workspace(folder)
    with contextlib.closing(workspace):
        jobs = Jobs(workspace)
        client = create_app(workspace, jobs).test_client()
        client.get(f"/?key={workspace.key}")
        try:
            upload = io.BytesIO(table.read_bytes()), table.name
            settings = client.post("/read", data={"files": upload}).location
            run = client.post(settings, data={"kind": "forecast", "run": "yes", **OPTIONS}).location
            deadline = time.monotonic() + 600
            while "data-status" in (page := client.get(run).text) and time.monotonic() < deadline:
                time.sleep(0.3)
            return page
        finally:
            jobs.stop_all()


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The run's folder, and what each of the other four shows."""
    folder = tmp_path_factory.mktemp("one")
    table, out = folder / "rain.csv", folder / "out"
    records().to_csv(table, index=False)
    flags = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
    with contextlib.redirect_stdout(io.StringIO()) as terminal:
        assert not command("forecast", table, *flags, "--jobs", 1, "--out", out)
    return out, {
        "terminal": terminal.getvalue(),
        "report": (out / "report.html").read_text(encoding="utf-8"),
        "bulletin": (out / "bulletin.html").read_text(encoding="utf-8"),
        "page": on_the_page(table, folder / "work"),
    }


@pytest.mark.parametrize("where", ["terminal", "report", "bulletin", "page"])
def test_each_says_what_the_tables_hold(outputs, where):
    out, shown = outputs
    first = pd.read_csv(out / "seasonal.csv").query("start == '2005-01'").set_index("station")
    assert first.index[first["advice"] == "use the odds"].tolist() == SOUND
    young, drier = first.loc["Young"], (first["lean"] == "below").sum()
    spi = pd.read_csv(out / "drought.csv").query("scale == 12 and lead == 0").set_index("station")
    closed = pd.read_csv(out / "findings.csv").query("finding == 'closed'")
    assert set(closed["station"] + " " + closed["month"]) == {"Closed 1995-06"}
    for sentence in (
        f"{(first['mean'] / first['normal']).median():.0%} of normal expected",
        f"Mean odds: {first['p_below'].mean():.0%} below normal",
        f"The odds lean below normal ({drier} of 7 stations).",
        "Use the odds at 5 of 7 stations.",
        "Use climatology at 1 of 7 stations, and plan on the usual range: "
        f"Young ({young['usual_q10']:.0f} to {young['usual_q90']:.0f} mm).",
        f"12 months to December 2004: {(spi['spi'].round(2) <= -1).sum()} of 7 stations. "
        f"Worst: {spi['spi'].idxmin()} (SPI −{-spi['spi'].min():.2f})",
        "No outlook, because the record has ended, at 1 of 7 stations: Closed (last in June 1995).",
    ):
        assert sentence in plain(shown[where])


def test_each_row_of_the_terminal_and_the_bulletin_has_the_stored_advice(outputs):
    out, shown = outputs
    seasons = {"2005-01": "Jan–Mar 2005", "2005-02": "Feb–Apr 2005"}
    for name, rows in pd.read_csv(out / "seasonal.csv").groupby("station"):
        cells = []
        for row in rows.itertuples():
            usual = f"{row.usual_q10:.0f} to {row.usual_q90:.0f}"
            line = re.search(rf"{name} +{seasons[row.start]} .*", shown["terminal"])[0]
            assert row.advice in line
            assert usual in line
            odds = "/".join(f"{100 * p:.0f}" for p in (row.p_below, row.p_near, row.p_above))
            cells += [f"{row.mean:.0f}", odds, "yes" if row.advice == "use the odds" else usual]
        assert " ".join([name, *cells]) in plain(shown["bulletin"])
