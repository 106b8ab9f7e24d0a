"""Each sentence against the numbers that it speaks of."""

import json
from collections import defaultdict

import numpy as np
import pytest
from made_up import gauges, index
from staged import staged

import ombros
from ombros import report
from ombros.report import cards, outlook
from ombros.report.outlook_tables import outlook_row, skill_row
from ombros.report.trust import Judge
from ombros.report.words import written
from ombros.results.issued import Issued
from ombros.results.layout import SPI_NOTES
from ombros.scores.bootstrap import VERDICTS
from ombros.variables import Variable

QUICK = {"method": "linear", "leads": 1, "jobs": 1}
GAIN = {"crpss": 0.061, "crpss_low": 0.02, "crpss_high": 0.1}
BETTER = GAIN | {"verdict": "better", "outlook_verdict": "better", "lacking": 0.0}
DRIER = {"p_below": 0.5, "p_above": 0.2}
MODEL = {"kind": "model", "name": "seas5", "start": "2002-01-01", "last": "2001-12"}


def said(run):
    return " ".join(report.headlines(run))


def first_station(run):
    judge = Judge(Issued(run))
    headline = judge.issued.headline
    return cards.of_station(judge, headline, 0), outlook_row(judge, headline, 0)


@pytest.mark.parametrize(
    ("held", "words"),
    [(0.78, "Eight times in ten"), (0.24, "have held 24% of outcomes"), (np.nan, "untested")],
)
def test_a_range_promises_no_more_than_it_has_kept(network, held, words):
    text = said(staged(network, network={"cover80": held}))
    assert words in text
    assert ("Eight times in ten" in text) == (held == 0.78)


def test_one_stations_narrow_range_is_named_though_the_networks_holds(network):
    run = staged(network, 5, cover80=0.24, cover80_high=0.3)
    assert "far fewer outcomes than it should at CON (24%)." in said(run)
    assert not outlook.opening(network).cautions


@pytest.mark.parametrize(
    ("over_smooth", "words"),
    [
        (0.05, "could be luck: it may be as low as −0.2%"),  # Smoothing gains 1.2% of 6.1%.
        (0.01, "does nearly as well (+5.2%)"),
        (-0.01, "does as well or better (+7.0%)"),
    ],
)
def test_smoothing_is_credited_only_with_what_it_earns(network, over_smooth, words):
    scores = GAIN | {"verdict": "no better", "outlook_verdict": "no better"}
    scores |= {"crpss_smooth": over_smooth, "crpss_smooth_low": -0.002}
    opening = outlook.opening(staged(network, network=scores))
    assert words in opening.verdict.text
    assert ("as well" in opening.verdict.text) == (over_smooth < 0.05)
    assert "as low as −0.2% over smoothed" in opening.cards[0].trust.text


@pytest.mark.parametrize(
    ("withheld", "headline", "reason"),
    [
        ("no gain at this time of year", "not at this time of year", "but −0.4% at this time"),
        ("input lacking", "inputs that it now lacks", "gave 57% of the signal"),
        ("step in the record", "step in the record", "a step in the record"),
    ],
)
def test_a_withheld_verdict_is_explained_and_never_green(network, withheld, headline, reason):
    earned = outlook.opening(staged(network, network=BETTER, **DRIER))
    assert (earned.verdict.tone, earned.cards[0].trust.headline) == (
        "better",
        "Trust it? Yes: use the odds.",
    )
    scores = {"outlook_verdict": "no better", "withheld": withheld, "crpss_near": -0.004}
    opening = outlook.opening(staged(network, network=BETTER | scores | {"lacking": 0.57}))
    assert opening.verdict.tone == opening.cards[0].trust.tone == "no better"
    assert headline in opening.verdict.headline
    assert reason in opening.cards[0].trust.text


def test_a_step_is_not_set_against_a_skill_that_the_headline_denies(network):
    scores = GAIN | {"verdict": "no better", "outlook_verdict": "no better"}
    run = staged(network, network=scores | {"withheld": "step in the record"})
    assert "has beaten climatology here, but a step" in outlook.opening(run).verdict.headline
    above = defaultdict(lambda: 0.01, GAIN)
    assert skill_row(above, "no better")["Verdict"] == "no better (step)"
    row = skill_row(above | {"crpss_smooth_low": -0.0003}, "no better")
    assert (row["Verdict"], row["Over smoothed"]) == ("no better", "−0.03% to +1.0%")


def test_the_headline_promises_no_better_that_the_cards_and_tables_withhold(network):
    scores = {"outlook_verdict": "no better", "withheld": "no gain at this time of year"}
    run = staged(network, network=BETTER | scores, hindcast_verdict="better", verdict="no better")
    text = outlook.opening(staged(run, 0, verdict="better")).verdict.text
    assert "clearly better at 8 (1 for this forecast) and worse at none" in text
    assert "climatology 2 and 3 months ahead, but not at this time of year." in text


@pytest.mark.parametrize("verdict", VERDICTS)
def test_the_terminal_names_the_verdict_as_the_guide_does(network, verdict):
    shown = report.summary_table(staged(network, verdict=verdict))["Trust it?"]
    assert shown.str.endswith(f" ({verdict})").all()


def test_a_trusted_forecast_that_says_nothing_new_admits_it(network):
    usual = {"p_below": 0.35, "p_above": 0.31}
    run = staged(network, network=BETTER, verdict="better", **usual)
    for card in (outlook.opening(run).cards[0], first_station(run)[0]):
        assert "The odds are close to the usual ones." in card.text
        assert "little change from the usual odds" in card.trust.headline
    # Stations that lean opposite ways cancel in the mean, and that is no agreement with the usual.
    run = staged(staged(run, slice(4), **DRIER), slice(4, 7), p_below=0.2, p_above=0.5)
    card = outlook.opening(run).cards[0]
    assert "On average no third has 40%, but of 8 stations, 4 lean drier and 3 wetter." in card.text
    assert card.trust.headline == "Trust it? Yes: use the odds."


@pytest.mark.parametrize(
    ("below", "above", "usual", "words"),
    [
        (
            0.3,
            0.39,
            0.42,
            "usual ones. The usual odds are 30% drier, 28% near normal and 42% wetter.",
        ),
        (0.3, 0.41, 0.4, "wetter than normal, much as usual: 41% odds, against 40%."),
        (0.3, 0.45, 0.6, "wetter than normal, but less than usual: 45% odds"),
    ],
)
def test_odds_are_set_against_those_of_the_reference_period(network, below, above, usual, words):
    odds = {"p_below": below, "p_above": above, "usual_below": 0.3, "usual_above": usual}
    card, _ = first_station(staged(network, attrs={"reference": "1981-1990"}, **odds))
    assert words in card.text


@pytest.mark.parametrize(
    ("name", "units", "value", "text"),
    [
        ("tmax", "°C", 9.729, "9.7"),
        ("sst", "K", 301.26, "301.3"),
        ("level", "m", 1234.567, "1,234.57"),
        ("flow", "m3/s", 1234.567, "1,235"),
        ("flow", "m3/s", 0.04567, "0.0457"),
        ("rain", "mm", 9.97, "10"),
    ],
)
def test_a_value_has_the_digits_that_its_variable_can_bear(name, units, value, text):
    assert written(value, Variable(name, units)) == text


def test_an_old_run_that_lacked_an_input_is_not_green(network):
    attrs = {"ombros_lapses": json.dumps(["'soi' ends in May 2001"])}
    opening = outlook.opening(staged(network, network=BETTER | {"lacking": np.nan}, attrs=attrs))
    assert opening.verdict.tone == "no better"
    assert opening.cautions[0].startswith("'soi' ends in May 2001.")


def test_one_stations_missing_input_is_named(network):
    assert "At CON, an input" in said(staged(network, 5, withheld="input lacking"))


@pytest.mark.parametrize(
    ("rows", "skill", "least", "inputs", "cautioned"),
    [
        (5, 0.23, 0.16, [], True),
        (5, 0.23, 0.16, [MODEL], True),  # A model would help its neighbours too.
        (5, 0.23, 0.02, [], False),  # A short record's luck.
        (slice(None), 0.23, 0.16, [], True),
        (slice(None), 0.23, 0.16, [MODEL], False),
        (slice(None), 0.6, 0.5, [MODEL], True),
    ],
)
def test_skill_is_suspect_by_its_interval_and_its_input(
    network, rows, skill, least, inputs, cautioned
):
    attrs = {"ombros_inputs": json.dumps(inputs)}
    run = staged(network, rows, crpss=skill, crpss_low=least, network=BETTER, attrs=attrs)
    assert ("almost never real" in said(run)) == cautioned
    assert (outlook.opening(run).verdict.tone == "better") != cautioned


def test_observations_passed_as_known_ahead_are_called_out():
    table = gauges(2, 14)
    assert "almost never real" in repr(ombros.forecast(table, known_ahead=table, **QUICK))


def test_a_record_smoothed_beforehand_is_called_out():
    table = gauges(1, 20)
    smoothed = table.assign(rain=table["rain"].rolling(5, 1, center=True, win_type="triang").mean())
    opening = outlook.opening(ombros.forecast(smoothed, **QUICK))
    assert "smoothed beforehand at S00" in opening.cautions[0]
    assert opening.verdict.tone != "better"
    assert "Yes" not in opening.cards[0].trust.headline


def test_inputs_that_stop_short_of_the_forecast_are_named():
    table, ahead = gauges(1, 9), index(10).rename(columns={"enso": "model"})
    text = repr(ombros.forecast(table, predictors=index(7), known_ahead=ahead[:108], **QUICK))
    assert "'enso' ends in December 1986; 'model' has no value for January 1989." in text
    timely = ombros.forecast(table, predictors=index(9)[:-2], known_ahead=ahead, **QUICK)
    assert "not in this forecast" not in repr(timely)


@pytest.mark.parametrize(
    ("below", "above", "words"),
    [
        (0.394, 0.3, "close to the usual"),
        (0.396, 0.3, "leans drier than normal: 40% odds"),
        (0.41, 0.14, "leans to near normal: 45% odds"),
        (0.39, 0.23, "No third has 40%"),
    ],
)
def test_a_sentence_leans_only_as_the_odds_do(network, below, above, words):
    card, row = first_station(staged(network, p_below=below, p_above=above))
    assert words in card.text
    assert row["Drier"] == f"{100 * below:.0f}%"


def test_a_lean_against_the_amounts_is_explained(network):
    card, _ = first_station(staged(network, p_below=0.25, p_above=0.45, mean=60, normal=65))
    assert "leans wetter" in card.text
    assert "pull the other way" in card.text


def test_a_dry_month_has_no_range_of_zero_beside_its_mean_and_says_why_it_has_no_odds(network):
    dry = {"mean": 0.3, "normal": 0.3, "quantiles": 0.0, "p_below": np.nan, "p_above": np.nan}
    card, row = first_station(staged(network, verdict="better", **dry))
    assert "0 to 0" not in str(card) + str(row)
    assert "nearly always zero" in card.text
    assert "no odds of the thirds: usually dry" in card.text
    assert (row["80% range"], row["Middle third"]) == ("usually 0", "usually dry")
    assert row["Trust it?"].startswith("Yes: use the range")
    off = {"verdict": "no better", "withheld": "no gain at this time of year", "crpss_near": 0.2}
    assert "too little falls" in first_station(staged(network, **off, **dry))[0].trust.text


def test_the_drought_sentence_names_who_is_in_it_and_who_is_likely_to_be(network):
    run = staged(network, spi=0.0, p_drought=0.1)
    assert "a drought at none of the 8 stations. Drought is not likely in January" in said(run)
    data = run.dataset.sel(scale=3)
    data["spi"].loc[{"station": ["CON", "$5"], "step": 0}] = [[-1.8], [-0.996]]
    data["p_drought"].loc[{"station": "con", "step": 2}] = 0.6
    data["spi_note"].loc[{"station": "=1+1"}] = SPI_NOTES.index(SPI_NOTES[4])
    assert (
        "were a drought at 2 of the 7 stations with a drought index (CON and $5). "
        "Drought is likely at 1 station in February (con)."
    ) in said(run)
    data["p_drought"].loc[{"station": ["con", "CON"], "step": 3}] = [[0.7], [0.8]]
    assert "at 1 station in February and at 2 stations in March (CON and con)." in said(run)
    data["spi"][1:] = np.nan
    assert "were a drought at $5, the only station with" in said(run)
