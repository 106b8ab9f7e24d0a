"""What a river's results, report and bulletin have beyond those of rain."""

import io
import re

import numpy as np
import pandas as pd
import pypdf
import pytest
from bulletins import (
    LANGUAGES,
    LONGEST_NOTE,
    SPILL,
    numbers,
    page,
    part,
    rows_of,
    text_of,
    with_arrays,
)
from made_up import places
from made_up_rivers import river
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import ombros
from ombros import plots
from ombros.climate import ssi
from ombros.climate.flow_index import FlowFit
from ombros.results import flows
from ombros.results.issued import Issued
from ombros.runs.run import findings
from ombros.scores.probabilistic import LEVELS
from ombros.variables import Variable

QUICK = {"variable": "flow", "method": "linear", "jobs": 1}
EXCEEDED = ["q10", "q30", "q50", "q70", "q90"]


def record(name="Aare", seed=0):
    return river(name, years=26, seed=seed)[["station", "date", "flow"]]


def by_year(table):
    """(year, month) flows, from 1980."""
    return table["flow"].to_numpy().reshape(-1, 12)


@pytest.fixture(scope="module")
def rate():
    """April to August of 2005, two months under way."""
    return ombros.forecast(record(), units="m3/s", season="Apr-Aug", end="2005-05", **QUICK)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rivers") / "out"


@pytest.fixture(scope="module")
def four():
    return pd.concat(record(f"Rio Grande de Santa Quitéria {n}", n) for n in range(4))


@pytest.fixture(scope="module")
def volumes(four, folder):
    """May to August, which lies past the leads."""
    options = {"season": "May-Aug", "leads": 2, "units": "ML", "locations": places(four)}
    return ombros.forecast(four, out=folder, **options, **QUICK)


@pytest.fixture(scope="module")
def dry():
    """It has flowed in one January of five, and not in this December."""
    table = record()
    is_dry = table["date"].astype(str).str[5:7].isin(["12", "01"]) & (table.index // 12 % 5 != 1)
    return ombros.forecast(table.assign(flow=table["flow"].mask(is_dry, 0)), units="mm", **QUICK)


@pytest.mark.parametrize(
    ("name", "units", "index"),
    [
        *((name, "", "SSI") for name in ("flow", "runoff", "reservoir_inflow", "net_inflow")),
        ("aare", "m3/s", "SSI"),
        ("rain", "mm", "SPI"),
        *(("storage", "hm3", ""), ("level", "m", ""), ("temp", "°C", "")),
    ],
)
def test_flows_have_the_index_and_stores_do_not(name, units, index):
    assert Variable.named(name, units).drought_index == index


def test_the_median_is_of_whole_seasons_even_once_one_has_begun(rate):
    season, month = rate.seasonal.iloc[0], rate.forecast.iloc[0]
    years = by_year(record())[:-1]
    for row, median in (
        (season, np.median(years[:, 3:8].mean(1))),
        (month, np.median(years[:, 5])),
    ):
        assert list(row.index[-2:]) == ["normal_median", "percent_of_median"]
        assert_allclose(row["normal_median"], median, rtol=1e-5)
        assert_allclose(row["percent_of_median"], 100 * row["q50"] / median, rtol=1e-5)


def test_now_is_set_against_the_same_month_of_earlier_years(rate):
    *earlier, value = by_year(record())[:, 4]
    now, percentile = rate.now.iloc[0], stats.percentileofscore(earlier, value, "mean")
    share = 100 * value / np.median(earlier)
    columns = ["value", "percent_of_median", "percentile", "years"]
    assert_allclose(now[columns].astype(float), [value, share, percentile, 25], rtol=1e-5)
    assert f"{share:.0f}% of the median, percentile {percentile:.0f}." in part(page(rate), "now")


def test_a_well_has_a_departure_and_no_share():
    table = record().rename(columns={"flow": "level"})
    table["level"] = 400 + table["level"] / 100
    run = ombros.forecast(table, variable="level", units="m", method="climatology", leads=1, jobs=1)
    *earlier, value = table["level"].to_numpy()[11::12]
    departure = f"{value - np.median(earlier):+.2f}".replace("-", "−")
    assert f"{departure}\xa0m from the median" in repr(run)
    assert run.now["percent_of_median"].isna().all()
    assert "drought" not in run.table_names
    assert "percent_of_median" not in run.forecast
    with pytest.raises(ombros.SettingsError, match="needs a monthly flow"):
        plots.cumulative_inflow(run, "Aare")


def test_a_median_of_nothing_has_no_percent(dry):
    assert dry.forecast["normal_median"][0] == 0
    assert dry.forecast["percent_of_median"].isna().tolist() == [True, False, False]
    assert dry.now["percentile"].item() == 40  # Level with 20 of 25 years.
    assert "Chance of no flow" in repr(dry)
    assert "0\xa0mm (90%)" not in repr(dry).split("\n")[1]
    assert "so SSI cannot reach" in " ".join(dry.drought["note"])


def test_a_rates_index_is_that_of_its_means_and_follows_its_forecast(rate):
    flow, drought = record()["flow"].to_numpy()[:-7], rate.drought.set_index(["scale", "lead"])
    for scale in (1, 3, 12):
        assert_allclose(drought.loc[(scale, 0), "spi"], ssi(flow, scale)[-1], atol=1e-4)
    # March to August: three months known, and three to come.
    years = by_year(record())
    fit, known = FlowFit.of(years[:-1, 2:8].mean(axis=1)), years[-1, 2:5].mean()
    rest = rate.outlook(ombros.targets.Target(1, 3))["quantiles"].values[0, 0, -1]
    index, window = fit.index((known + rest) / 2), drought.loc[(6, 3)]
    expected = np.interp([0.1, 0.5, 0.9], LEVELS, index)
    assert_allclose(window[["spi_q10", "spi", "spi_q90"]].astype(float), expected, atol=1e-3)
    assert_allclose(window["p_drought"], np.interp(-1, index, LEVELS), atol=0.011)
    assert window["n"] >= 5


def test_the_running_total_ends_on_the_seasons_row(volumes, four):
    name, season = volumes.seasonal["station"][1], volumes.seasonal.iloc[1]
    running = flows.cumulative(Issued(volumes), 1)
    ends = [running.forecast(level)[-1] for level in (0.1, 0.5, 0.9)]
    assert_allclose(ends, season[["q10", "q50", "q90"]].astype(float))
    totals = by_year(four[four["station"] == name])[:, 4:8].cumsum(axis=1)
    driest = totals[:, -1].argmin()
    ax = plots.cumulative_inflow(volumes, name, ax=Figure().subplots())
    lines = {line.get_label(): line.get_ydata() for line in ax.lines}
    assert_allclose(lines[f"Driest: {1980 + driest}"], np.r_[0, totals[driest]], rtol=1e-5)
    assert_allclose(lines["Their median"][1:], np.median(totals, axis=0), rtol=1e-5)
    assert_allclose(running["highest"], totals.max(axis=0), rtol=1e-5)
    assert_allclose(lines["Median forecast"][-1], season["q50"])
    assert ax.get_ylabel() == "Total since 1 May (ML)"
    assert [one.short_name for one in Issued(volumes).totals] == []


def test_each_step_is_the_forecast_of_those_months_however_they_are_asked_for(rate):
    asked = ombros.forecast(record(), units="m3/s", season="Apr-Jul", end="2005-05", **QUICK)
    running = flows.cumulative(Issued(rate), 0)
    for level, column in ((0.1, "q10"), (0.9, "q90")):
        assert_allclose(running.forecast(level)[3], asked.seasonal[column].item(), rtol=1e-5)
    april, may = by_year(record())[-1, 3:5]
    assert_allclose(running.forecast(0.5)[:2], [april, (april + may) / 2], rtol=1e-5)
    ax = plots.cumulative_inflow(rate, "Aare", ax=Figure().subplots())
    assert ax.get_ylabel() == "Mean since 1 April (m3/s)"


def test_ninety_percent_exceeded_is_q10_everywhere(volumes, rate, folder):
    expected = volumes.seasonal[EXCEEDED].to_numpy()
    columns = [f"{chance}% exceeded" for chance in (90, 70, 50, 30, 10)]
    terminal = findings(volumes).table[columns].to_numpy()
    assert_allclose([numbers(row) for row in terminal], expected, rtol=5e-3)
    assert_allclose([numbers(row[1:6]) for row in rows_of(page(volumes))], expected, rtol=5e-3)
    assert " ".join(terminal[0]) in text_of((folder / "report.html").read_text("utf-8"))
    stated = re.findall(r"([\d.,]+)\sm3/s \((\d+)%\)", repr(rate))[:5]
    assert [chance for _, chance in stated] == ["90", "70", "50", "30", "10"]
    assert_allclose(numbers(v for v, _ in stated), rate.seasonal[EXCEEDED].iloc[0], rtol=5e-3)


def test_a_river_is_not_spoken_of_as_rain(volumes, folder):
    pages = [(folder / name).read_text("utf-8") for name in ("report.html", "bulletin.html")]
    for text in (repr(volumes), *(text_of(one.split("<body")[1]) for one in pages)):
        assert "SSI" in text
        assert not re.findall(r"(?i).{30}\b(?:rain\w*|spi|precipitation|surface)\b", text)
    assert len(list((folder / "figures").glob("*-cumulative.svg"))) == 4


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_bulletin_draws_the_inflows_on_one_page(rate, volumes, dry, tab, code):
    widest = with_arrays(
        volumes,
        "season",
        advice=["use the odds"] + ["use climatology"] * 3,
        **dict.fromkeys(("mean", "quantiles", "normal_median", "usual_q10"), 54_321.0),
        usual_q90=123_456.0,
    )
    for run, note, count in ((rate, LONGEST_NOTE, 1), (dry, None, 1), (widest, None, 4)):
        markup = page(run, language=code, note=note)
        tab.set_content(markup.replace('"Segoe UI"', '"DejaVu Sans", Verdana'))
        assert max(tab.evaluate(SPILL)) <= 1, (count, note)
        assert tab.locator("#inflows svg").count() == count
    assert len(pypdf.PdfReader(io.BytesIO(tab.pdf(format="A4"))).pages) == 1


def test_a_record_too_short_for_a_median_has_none():
    run = ombros.forecast(record()[-36:], leads=1, **QUICK)
    assert run.forecast[["normal_median", "percent_of_median"]].isna().all(axis=None)
    assert run.now["percentile"].isna().all()
