import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cf_checker import cf_faults
from made_up import command
from made_up_rivers import river
from markupsafe import Markup
from pandas.testing import assert_frame_equal
from stored_examples import unpacked

import ombros
from ombros import report
from ombros.report import storage as author
from ombros.results import findings

RIVERS = pd.concat([river("Aare", 16), river("Ended", 12, seed=1)]).query("date < '1995-04'")
FLOWS = RIVERS.drop(columns=["rain", "temp"]).rename(columns={"flow": "flow (m3/s)"})
QUICK = {"variable": "flow", "method": "climatology", "jobs": 1}
RESERVOIRS = pd.DataFrame(
    {"reservoir": ["Lake"], "station": "Aare", "capacity": 2000, "storage": 900, "dead": 50}
)
PLAN = pd.DataFrame({"reservoir": "Lake", "month": range(1, 13), "release": 700, "alert": 800})
TABLES = ("--reservoirs", "reservoirs.csv", "--plan", "plan.csv")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    out = tmp_path_factory.mktemp("inflows") / "forecast"
    ombros.forecast(FLOWS, volume="hm3", traces=120, out=out, **QUICK)
    return out


@pytest.fixture
def here(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(saved, "ombros-out")
    RESERVOIRS.to_csv("reservoirs.csv", index=False)
    PLAN.to_csv("plan.csv", index=False)


def outlook(run, reservoirs=RESERVOIRS, plan=PLAN):
    return ombros.storage(run, reservoirs=reservoirs, plan=plan)


def words(run):
    return " ".join(report.headlines(run, author))


def by_hand(inflows):
    held, ends = 900, []
    for inflow in inflows:
        held = min(max(held + inflow - 700, 50), 2000)
        ends.append(held)
    return ends


def past_volumes():
    """April to June of each year, from the rates in the file."""
    aare = RIVERS[RIVERS["station"] == "Aare"]
    dates = pd.DatetimeIndex(aare["date"])
    volumes = pd.DataFrame({"year": dates.year, "month": dates.month})
    volumes["hm3"] = aare["flow"].to_numpy() * dates.days_in_month * 0.0864
    return volumes.pivot(index="year", columns="month", values="hm3")[[4, 5, 6]].dropna()


def test_the_traces_and_the_files_own_years_go_through_the_balance(saved):
    run, past = outlook(saved), past_volumes()
    traces = pd.read_csv(saved / "traces.csv").query("station == 'Aare'")
    traces = traces.pivot(index="member", columns="target", values="value")
    for inflows, sequences in (("forecast", traces), ("climatology", past)):
        ends = np.array([by_hand(sequence) for sequence in sequences.to_numpy()])
        rows = run.rows("storage", inflows=inflows)
        assert rows["month"].tolist() == ["1995-04", "1995-05", "1995-06"]
        low = np.quantile(ends, 0.1, axis=0, method="median_unbiased")
        assert rows["q10"].tolist() == pytest.approx(low, rel=1e-4)
        chance = run.rows("storage_triggers", inflows=inflows)["p_by"].iloc[-1]
        assert 0 < chance == pytest.approx((ends < 800).any(axis=1).mean()) != 1
    driest = past.sum(axis=1).idxmin()
    assert run.storage_drought["replayed"][0] == f"{driest}-04"
    assert run.storage_drought["storage"].tolist() == pytest.approx(by_hand(past.loc[driest]), 1e-4)


def test_the_command_writes_a_folder_that_rebuilds_and_repeats(here, capsys):
    assert command("storage", "ombros-out", *TABLES) == 0
    printed, folder = capsys.readouterr().out, Path("ombros-storage")
    page, table = (folder / "report.html").read_bytes(), pd.read_csv(folder / "storage.csv")
    finding = report.headlines(ombros.Run.open(folder), author)[0]
    assert finding in printed
    assert "Drought of 19" in Markup(page.decode()).striptags()
    assert command("storage", "--config", folder / "settings.toml", "--out", "again") == 0
    assert_frame_equal(pd.read_csv("again/storage.csv"), table)
    shutil.rmtree("ombros-out")
    (folder / "report.html").unlink()
    assert command("report", folder) == 0
    assert (folder / "report.html").read_bytes() == page


def test_the_kept_record_and_the_storage_results_follow_cf(saved, tmp_path):
    outlook(saved).save(tmp_path)
    assert cf_faults(saved / "results.nc") == cf_faults(tmp_path / "results.nc") == []


def test_it_never_replaces_the_forecast(here, capsys):
    before = {path: path.read_bytes() for path in Path("ombros-out").rglob("*.*")}
    assert command("storage", "ombros-out", *TABLES, "--out", Path("ombros-out").resolve()) == 2
    assert "never replaces" in capsys.readouterr().err
    with pytest.raises(ombros.RunError, match="never replaces"):
        outlook("ombros-out").save("ombros-out")
    assert {path: path.read_bytes() for path in Path("ombros-out").rglob("*.*")} == before


def test_a_forecast_that_is_not_to_be_used_leads_with_climatology(saved):
    run = outlook(saved, plan=PLAN.assign(release=500, alert=900))
    chance = run.rows("storage_triggers", inflows="climatology")["p_by"].iloc[-1]
    assert f"Lake: {chance:.0%} chance of being below “alert” by the end of June 1995" in words(run)
    assert "Trust it? Use climatology." in words(run)


@pytest.mark.parametrize(
    ("later", "leading", "answer"),
    [("no skill shown", "forecast", "In part"), ("worse", "climatology", "Use climatology")],
)
def test_one_good_month_leads_unless_the_others_did_harm(saved, later, leading, answer):
    run = outlook(saved, plan=PLAN.drop(columns="alert"))
    advice = run.table("inflow_advice")
    advice["advice"] = ["use the odds", "use climatology", "use climatology"]
    advice["advice_reason"] = ["own record", later, later]
    chance = run.rows("storage_summary", inflows=leading)["p_shortfall"].item()
    assert f"Lake: {100 * chance:.0f}% chance that the planned release is cut" in words(run)
    assert f"Trust it? {answer}" in words(run)
    assert "beat climatology for April 1995. For May to June 1995," in words(run)


def test_only_the_cautions_about_its_own_stations_are_repeated(saved):
    for station, is_repeated in (("Aare", True), ("Ended", False)):
        forecast = ombros.Run.open(saved)
        table = forecast.table(findings.TABLE)
        table.loc[len(table)] = [findings.STEP, station, "", "", np.nan, "", ""]
        assert ("Caution: The record has a step" in words(outlook(forecast))) == is_repeated


def test_two_reservoirs_on_one_river_are_no_network(saved):
    both = [pd.concat([table, table.assign(reservoir="Mere")]) for table in (RESERVOIRS, PLAN)]
    run = outlook(saved, *both)
    assert "Lake and Mere each get the whole inflow at Aare. They are not a network" in words(run)
    first, second = (run.rows("storage", reservoir=name)["q50"] for name in ("Lake", "Mere"))
    assert first.tolist() == second.tolist()


def test_traces_without_their_record_give_the_forecast_alone(saved, tmp_path):
    forecast = ombros.Run.open(saved)
    forecast.record = None
    run = outlook(forecast, plan=PLAN.drop(columns="alert"))
    assert set(run.storage["inflows"]) == {"forecast"}
    assert run.storage_drought.empty
    assert "kept no past inflows" in run.save(tmp_path).read_text(encoding="utf-8")


def test_climatology_keeps_to_the_reference_period():
    run = outlook(ombros.forecast(FLOWS, volume="hm3", traces=20, reference="1982-1991", **QUICK))
    usual = run.rows("storage_summary", inflows="climatology").iloc[0]
    assert usual["sequences"] == 10
    assert usual["inflow"] == pytest.approx(past_volumes().loc[1982:1991].sum(axis=1).median())
    assert "only 20 traces" in words(run)


def test_a_run_that_cannot_serve_is_refused(saved, tmp_path):
    with pytest.raises(ombros.RunError, match=r"m3/s.* no traces.*--volume hm3.*--traces 1000"):
        outlook(ombros.forecast(FLOWS, leads=1, **QUICK))
    with pytest.raises(ombros.RunError, match="forecasts rain"):
        outlook(unpacked("format-2/months", tmp_path))
    with pytest.raises(ombros.RunError, match="a run of storage"):
        outlook(outlook(saved))
    with pytest.raises(ombros.RecordError, match=r"Ended, which has no outlook.* record has ended"):
        outlook(saved, RESERVOIRS.assign(station="Ended"))
    with pytest.raises(ombros.RecordError, match="over 50 years of the inflow at Aare"):
        outlook(saved, RESERVOIRS.assign(capacity=2e6, storage=9e5))
    with pytest.raises(ombros.SettingsError, match="Give --plan"):
        outlook(saved, plan=None)
