"""Whether to use a station's odds, on its own evidence and its neighbours'.

Twenty seasons measure one station's skill only to within about the size of a good skill, and its
lead over its neighbours in one decade hardly predicts the next. So a station is judged with the
places that were fitted with it, unless its own record clearly differs from theirs.
"""

import numpy as np

from ombros import gaps
from ombros.scores import bootstrap
from ombros.verification.scoring import Named
from ombros.verification.verdict import (
    WITHHELD,
    Draws,
    Judgement,
    gains_at_this_time_of_year,
)

ADVICE = ("use climatology", "use the odds")
REASONS = (
    *("own record", "neighbours"),  # These two go with the odds, and the others with climatology.
    *("no skill shown", "unlike its neighbours", "no gain at this time of year"),
    *("worse", "too short", "step in the record", "smoothed record", "input lacking"),
)
# Shrunken odds cost little where they know nothing, and ignoring real skill costs more. So over
# smoothed climatology a group needs only its 80% interval above zero.
_OVER_SMOOTHED = 0.8
_TOO_SHORT, _WORSE, _NO_BETTER, _BETTER = range(len(bootstrap.VERDICTS))


def advise(judgement: Judgement) -> Named:
    """``advice`` and ``advice_reason``, each (station,), for stations fitted together."""
    draws, verdict = judgement.draws, judgement.issued["verdict"]
    lenders = (verdict != _TOO_SHORT) & (draws.flaw == 0)
    proven_all_year, proven_now = _verdict_on_the_group(draws, lenders)
    earned_all_year = judgement.stations["hindcast_verdict"][:, 0] == _BETTER
    # The first that holds is the reason.
    reasons = {
        "too short": verdict == _TOO_SHORT,
        **{flaw: draws.flaw == WITHHELD.index(flaw) for flaw in WITHHELD[2:]},
        "worse": verdict == _WORSE,
        "own record": verdict == _BETTER,
        "unlike its neighbours": proven_now & _falls_clearly_short(draws, lenders),
        "neighbours": proven_now & ~draws.is_rainless,
        "no gain at this time of year": proven_all_year | earned_all_year,
    }
    positions = [REASONS.index(reason) for reason in reasons]
    reason = np.select(list(reasons.values()), positions, REASONS.index("no skill shown"))
    return {"advice": reason <= REASONS.index("neighbours"), "advice_reason": reason}


def may_be_trusted(verdict: np.ndarray) -> np.ndarray:
    """Whether a verdict leaves room for the advice to use the odds."""
    return (verdict != _TOO_SHORT) & (verdict != _WORSE)


def _verdict_on_the_group(draws: Draws, lenders: np.ndarray) -> tuple[bool, bool]:
    """Whether the lenders' mean skill is shown over the year, and for the issued target too.

    In a part of the year, a station counts by its share of error.
    """
    years = draws.scored[lenders].any(axis=0).sum()
    all_year = {name: _mean(skill, lenders) for name, skill in draws.all_year.items()}
    near = {
        name: _mean(skill, lenders * draws.near_shares[name]) for name, skill in draws.near.items()
    }
    confidence = dict.fromkeys(all_year, _OVER_SMOOTHED) | {"crpss": bootstrap.CONFIDENCE}
    lows = [
        bootstrap.interval(skill, years, confidence[name])[1] for name, skill in all_year.items()
    ]
    is_better = all(low > 0 for low in lows)
    gains = bool(gains_at_this_time_of_year(all_year["crpss_smooth"][0], near, years))
    return is_better, is_better and gains


def _mean(skill: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The mean of the known (station, draw) skill, under each last axis of stations' weights."""
    weight = weight.astype(float)
    return gaps.ratio(weight @ gaps.filled(skill), weight @ np.isfinite(skill))


def _falls_clearly_short(draws: Draws, lenders: np.ndarray) -> np.ndarray:
    """Whether the 90% interval of a station's skill, less the other lenders' mean, is below zero.

    Both are resampled on the same years, so the luck of the years that they share cancels. It is
    tried over the whole year, and around the target's time of year.
    """
    falls_short = np.zeros(len(lenders), bool)
    others = lenders * (1 - np.eye(len(lenders)))
    for skill, weight in (
        (draws.all_year["crpss_smooth"], others),
        (draws.near["around"], others * draws.near_shares["around"]),
    ):
        lead = bootstrap.interval(skill - _mean(skill, weight), draws.scored.sum(axis=-1))
        falls_short |= lead[:, 2] < 0
    return falls_short
