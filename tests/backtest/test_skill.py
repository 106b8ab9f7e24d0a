import numpy as np
import pandas as pd
import pytest
from made_up import dates, gauges, index, normal
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import ombros
from ombros.backtest.schedule import form_groups
from ombros.climate import spi
from ombros.scores import msss


def network(run, lead=1):
    return run.network.query("season == 'all' and lead == @lead").set_index("method")


@pytest.fixture(scope="module")
def noise():
    table = gauges(6, years=45)
    return table, ombros.compare(
        table, methods="linear", leads=12, exceed=[80], jobs=1, test_from="2005-01"
    )


def test_noise_with_a_useless_predictor_earns_nothing_and_loses_nothing():
    runs = [
        ombros.forecast(gauges(3, 40, seed), predictors=index(40, seed), leads=1, jobs=1)
        for seed in range(4)
    ]
    scores = pd.concat([run.scores for run in runs])
    assert -0.005 < scores["crpss"].mean() < 0.04
    assert scores["crpss_smooth"].mean() < 0.005
    assert (scores["verdict"] == "better").sum() <= 2


def test_a_planted_predictor_is_found_and_named():
    enso = index(35)
    table = gauges(4, 35, signal=0.3 * enso["enso"].shift(1, fill_value=0).to_numpy())
    run = ombros.compare(
        table,
        predictors=enso,
        methods="auto,mlp-hgso,rbf-pso,m5,mars,mlp-lm",
        leads=1,
        jobs=1,
        test_from="2008-01",
    )
    scores = network(run).drop(["climatology", "climatology-smooth"])
    assert (scores["msss"] > 0.12).all()
    assert set(scores["verdict"]) == {"better"}
    assert run.inputs.query("input == 'enso'")["share"].min() > 0.9
    assert_allclose(run.weights.groupby(["station", "method"])["weight"].sum(), 1, atol=1e-6)


def test_predictors_that_start_late_end_early_or_trend_do_no_harm():
    table, enso = gauges(4, 40), index(40)
    awkward = enso.assign(
        late=enso["enso"].where(enso["date"] > "2012"),
        early=enso["enso"][::-1].to_numpy() * np.where(enso["date"] < "2010", 1, np.nan),
        trend=np.arange(480) ** 2.0,
        flat=1.0,
    ).drop(columns="enso")
    with_them, without = (
        network(ombros.forecast(table, method="linear", leads=1, jobs=1, predictors=p))
        for p in (awkward, ())
    )
    assert with_them["crpss"].item() > without["crpss"].item() - 0.005


def test_a_biased_model_forecast_is_corrected_by_month_and_lead():
    truth = np.random.default_rng(0).normal(size=12 * 31)
    bias = 200 + 90 * np.cos(np.arange(12 * 31) * np.pi / 6)
    ahead = [
        pd.DataFrame({"date": dates(31), "lead": lead, "model": bias * lead + 20 * signal})
        for lead, signal in ((1, truth), (2, truth[::-1]))
    ]
    run = ombros.forecast(
        gauges(2, 30, signal=0.3 * truth[:360]),
        known_ahead=pd.concat(ahead),
        method="linear",
        leads=2,
        jobs=1,
    )
    rows = run.hindcast.query("lead == 1")
    month = dates(31).get_indexer(rows["target"])
    ideal = msss(normal(month) * np.exp(0.3 * truth[month]), rows["observed"], rows["normal"])
    assert network(run)["msss"].item() > 0.8 * ideal > 0.08
    assert abs(network(run, 2)["crpss_smooth"].item()) < 0.02


def test_eemd_earns_no_skill_on_white_noise():
    table = gauges(2, 25).assign(rain=np.random.default_rng(0).normal(100, 15, 600))
    run = ombros.compare(table, methods="mlp-hgso+eemd,linear+eemd", leads=1, eemd_trials=3, jobs=1)
    assert (network(run)["crpss_smooth"] < 0.01).all()


def test_intervals_are_calibrated_at_every_lead_and_for_totals(noise):
    _, run = noise
    linear = run.network.query("method == 'linear' and season == 'all'")
    assert linear["cover80"].between(0.76, 0.84).all()
    assert (
        run.seasonal.query("method == 'linear'")
        .groupby("lead")["cover80"]
        .mean()
        .between(0.74, 0.86)
        .all()
    )
    rows = run.hindcast.query("method == 'linear'")
    # Fresh draws from the true distribution measure this better than the 240 months observed.
    chance = np.random.default_rng(1).gamma(8, 1 / 8, (2, len(rows))).prod(axis=0)
    drawn = normal(dates(45).get_indexer(rows["target"])) * chance
    for level in (5, 25, 50, 75, 95):
        assert (drawn <= rows[f"q{level:02d}"]).mean() == pytest.approx(level / 100, abs=0.04)


def test_totals_have_their_own_distribution(noise):
    _, run = noise
    months = (
        run.forecast.query("method == 'linear' and lead <= 3")
        .groupby("station")[["mean", "q10", "q90"]]
        .sum()
    )
    total = run.seasonal.query("method == 'linear' and lead == 1").set_index("station")
    assert_allclose(total["mean"], months["mean"], rtol=0.05)  # Two models, of the same noise.
    assert (
        ((total["q90"] - total["q10"]) / (months["q90"] - months["q10"])).between(0.45, 0.8).all()
    )


def test_climatology_and_scores_equal_a_plain_calculation(noise):
    table, run = noise
    rows = run.hindcast.query("station == 'S01' and lead == 5")
    plain, linear = (
        rows[rows["method"] == name].set_index("target") for name in ("climatology", "linear")
    )
    past = table.query(
        "station == 'S01' and date < '2010-03' and date.str.endswith('-03')", engine="python"
    )["rain"]
    assert plain.loc["2010-03", ["mean", "q10"]].tolist() == pytest.approx(
        [past.mean(), np.quantile(past, 0.1, method="median_unbiased")]
    )

    def losses(rows):
        levels, errors = (
            np.arange(1, 20) / 20,
            rows[["observed"]].to_numpy() - rows.filter(regex=r"^q\d").to_numpy(),
        )
        return np.array(
            [
                ((rows["mean"] - rows["observed"]) ** 2).sum(),
                np.maximum(levels * errors, (levels - 1) * errors).sum(),
            ]
        )

    scores = run.scores.query("station == 'S01' and lead == 5 and method == 'linear'").iloc[0]
    assert scores[["msss", "crpss"]].tolist() == pytest.approx(
        1 - losses(linear) / losses(plain), abs=1e-5
    )
    assert scores["n"] == 240
    assert scores["cover80"] == pytest.approx(
        linear["observed"].between(linear["q10"], linear["q90"]).mean()
    )
    mean = run.scores.query("lead == 5 and method == 'linear'")["msss"].mean()
    assert network(run, 5).loc["linear", "msss"] == pytest.approx(mean, abs=1e-6)
    summer = linear[linear.index.str[5:].isin(["06", "07", "08"])]
    seasonal = run.scores_by_season.query(
        "station == 'S01' and lead == 5 and method == 'linear' and season == 'JJA'"
    )
    assert seasonal["mae"].item() == pytest.approx(
        (summer["mean"] - summer["observed"]).abs().mean(), rel=1e-5
    )


def test_exceedance_agrees_with_the_quantiles(noise):
    _, run = noise
    first = run.forecast.iloc[0]
    assert run.exceeding(first["q75"])["p_exceed"].iloc[0] == pytest.approx(0.25, abs=1e-5)
    assert run.exceedance.equals(run.exceeding(80))


def test_the_drought_outlook_gets_no_credit_for_what_is_already_observed(noise):
    table, run = noise
    drought = run.drought.query("method == 'linear'")
    now = drought.query("station == 'S02' and lead == 0 and scale == 6")["spi"].item()
    assert now == pytest.approx(spi(table.query("station == 'S02'")["rain"], 6)[-1], abs=1e-5)
    assert abs(drought.query("scale == 12 and lead == 1")["bss"].mean()) < 0.1
    assert drought.query("scale == 1 and lead > 0")["p_drought"].mean() == pytest.approx(
        0.159, abs=0.04
    )
    assert drought.query("scale == 1 and lead > 0")["p_very_wet"].mean() == pytest.approx(
        0.067, abs=0.03
    )
    parched = table.assign(rain=table["rain"].mask(table["date"] >= "2024-03", 1.0))
    after = ombros.forecast(parched, method="linear", leads=1, jobs=1).drought.query(
        "scale == 12 and lead == 1"
    )
    assert (after[["p_drought", "p_drought_climatology"]] > 0.98).all(axis=None)


def test_a_month_of_rare_showers_keeps_the_usual_tercile_odds():
    table, rng = gauges(4, 50, start=1960), np.random.default_rng(0)
    table["rain"] = (rng.gamma(0.5, 30, len(table)) * (rng.random(len(table)) > 0.1)).round(1)
    rows = ombros.forecast(table, method="linear", leads=1, jobs=1).hindcast
    assert rows["p_below"].notna().mean() > 0.8
    assert rows[["p_below", "p_above"]].quantile([0.02, 0.98]).stack().between(0.25, 0.42).all()


def test_the_ranked_probability_skill_equals_a_plain_calculation(noise):
    _, run = noise
    rows = run.hindcast.query("station == 'S01' and lead == 2 and method == 'linear'")
    outcome = np.column_stack([rows["observed"] <= rows[name] for name in ("lower", "upper")])
    stated = rows[["p_below", "p_near"]].cumsum(axis=1).to_numpy()
    skill = 1 - ((stated - outcome) ** 2).sum() / (([1 / 3, 2 / 3] - outcome) ** 2).sum()
    scores = run.scores.query("station == 'S01' and lead == 2 and method == 'linear'")
    assert scores["rpss"].item() == pytest.approx(skill, abs=1e-5)


def test_a_forecast_that_knows_nothing_says_a_third_each(noise):
    _, run = noise
    for table in (run.hindcast, run.seasonal):
        usual = table[table["method"].str.startswith("climatology")]
        assert_allclose(usual[["p_below", "p_near", "p_above"]], 1 / 3, atol=1e-4)
    rows = run.hindcast.query("method == 'linear'")
    assert (rows["observed"] <= rows["lower"]).mean() == pytest.approx(1 / 3, abs=0.04)
    assert (rows["observed"] > rows["upper"]).mean() == pytest.approx(1 / 3, abs=0.04)


def test_the_odds_seldom_lean_on_noise():
    rows = ombros.forecast(gauges(12, 35, seed=3), leads=1, jobs=1).hindcast
    assert (rows[["p_below", "p_above"]].max(axis=1) >= 0.4).mean() <= 0.05


def test_of_many_indices_the_real_one_is_still_found():
    enso = index(30)
    table = gauges(3, 30, signal=0.3 * enso["enso"].shift(1, fill_value=0).to_numpy())
    many = enso.assign(**{f"other {n}": index(30, n)["enso"] for n in range(1, 41)})
    run = ombros.forecast(table, predictors=many, method="linear", leads=1, jobs=1)
    assert run.inputs.query("input == 'enso'")["share"].min() > 0.8
    assert network(run)["msss"].item() > 0.12


def test_a_users_own_regressor_joins_a_comparison():
    enso = index(25)
    table = gauges(2, 25, signal=0.4 * enso["enso"].shift(1, fill_value=0).to_numpy())
    run = ombros.compare(table, predictors=enso, methods={"Mine": Ridge()}, leads=1, jobs=1)
    assert network(run).loc["Mine", "verdict"] == "better"
    pair = run.differences.query("method_a == 'Mine' and method_b == 'climatology'").iloc[0]
    assert pair["difference"] == pytest.approx(network(run).loc["Mine", "crpss"], abs=1e-6)
    assert pair["low"] > 0


def test_other_variables_use_rain_and_may_go_below_zero():
    table = gauges(1, 30)
    level = table["rain"].sub(70).ewm(halflife=8).mean() / 10 - 20
    table = table.assign(level=level, runoff=0.3 * table["rain"].shift(1))
    water = ombros.forecast(table, variable="level", leads=1, jobs=1)
    assert water.forecast["q95"].item() < 0
    assert network(water)["msss"].item() > 0.6
    runoff = ombros.forecast(table, variable="runoff", leads=1, jobs=1)
    assert network(runoff)["msss"].item() > 0.7
    assert runoff.inputs.set_index("input")["share"].idxmax() == "rain"
    assert "drought" in runoff.table_names
    assert "drought" not in water.table_names


def test_groups_are_near_neighbours_or_else_in_order_of_name():
    names, far = [f"{n:02d}" for n in range(40)], np.arange(40) % 2 * 30.0
    lon = np.where(np.arange(40) < 20, far, np.nan)
    groups = form_groups(names, np.zeros(40), lon, 16)
    assert sorted(groups) == sorted(
        map(tuple, [names[:20:2], names[1:20:2], names[20:30], names[30:]])
    )
