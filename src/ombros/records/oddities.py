"""What looks wrong in a station's rainfall. Nothing is changed: these are for the user to judge."""

from collections.abc import Iterator

import numpy as np

from ombros import gaps, months

_SUSPECT_CODES = (99.9, 999.0, 999.9)
_PLAUSIBLE_ANNUAL_MM = (50, 8000)


def oddities(values: np.ndarray, axis: np.ndarray) -> list[str]:
    """A phrase for each oddity in the monthly values, whose months are ``axis``."""
    seen = values[~np.isnan(values)]
    if len(seen) >= 12 and np.ptp(seen) == 0:
        return [f"every month is {seen[0]:g} mm: a stuck gauge or a filler?"]
    years = months.by_year(np.r_[np.full(axis[0] % 12, np.nan), values])
    normal = gaps.mean(years, axis=0)
    return [
        *_runs(values, axis, normal),
        *_copied_year(years, axis[0] // 12),
        *_sizes(values, axis, normal.sum()),
        *_straggler(axis[~np.isnan(values)]),
        *_jump(values, axis, normal[axis % 12]),
    ]


def _longest_run(holds: np.ndarray) -> slice:
    edges = np.flatnonzero(np.diff(np.r_[False, holds, False])).reshape(-1, 2)
    return slice(*edges[np.diff(edges).argmax()]) if edges.size else slice(0, 0)


def _runs(values: np.ndarray, axis: np.ndarray, normal: np.ndarray) -> Iterator[str]:
    zeros = axis[_longest_run(values == 0)]
    lost = normal[zeros % 12].sum()
    if len(zeros) >= 4 and lost > max(100, gaps.filled(normal).sum() / 3):
        yield (
            f"{len(zeros)} months of zeros from {months.label(zeros[0])}, "
            f"when {lost:.0f} mm is normal: gaps written as 0?"
        )
    same = _longest_run((values[1:] == values[:-1]) & (values[1:] >= 5))
    if (count := same.stop - same.start + 1) >= 4:
        month = months.label(axis[same.start])
        yield f"{values[same.start]:g} mm repeats {count} times from {month}"


def _copied_year(years: np.ndarray, first: int) -> Iterator[str]:
    copied = np.flatnonzero(((years[1:] == years[:-1]) & (years[1:] > 0)).sum(axis=1) >= 9)
    if copied.size:
        yield f"{first + copied[0] + 1} repeats the year before"


def _sizes(values: np.ndarray, axis: np.ndarray, annual: float) -> Iterator[str]:
    seen = np.sort(values[~np.isnan(values)])
    for code in _SUSPECT_CODES:
        if (count := np.count_nonzero(seen == code)) >= (3 if code < 100 else 2) + len(seen) // 500:
            yield f"{code:g} occurs {count} times: if it marks a gap, give --missing {code:g}"
    if len(seen) >= 36 and seen[-1] > max(100, 4 * np.quantile(seen, 0.97), 1.5 * seen[-3]):
        month = months.label(axis[np.nanargmax(values)])
        yield f"a spike of {seen[-1]:g} mm in {month}: if it is wrong, use --exclude"
    if annual < _PLAUSIBLE_ANNUAL_MM[0] or annual > _PLAUSIBLE_ANNUAL_MM[1]:
        yield f"{annual:.0f} mm a year is rare: check --units"


def _straggler(known: np.ndarray) -> Iterator[str]:
    if len(known) > 12 and known[-1] - known[-2] > 12:
        yield (
            f"a lone value in {months.label(known[-1])}, {known[-1] - known[-2]} months after the "
            "rest: if its date is mistyped, correct it or give --end"
        )


def _jump(values: np.ndarray, axis: np.ndarray, usual: np.ndarray) -> Iterator[str]:
    known, position = ~np.isnan(values), np.arange(len(values))
    hole = _longest_run(~known & (position > known.argmax()))
    sides = known & (position < hole.start), known & (position >= hole.stop)
    if hole.stop - hole.start < 36 or min(side.sum() for side in sides) < 36:
        return
    before, after = (gaps.ratio(values[side].sum(), usual[side].sum()) for side in sides)
    if abs(change := float(gaps.ratio(after, before)) - 1) > 0.25:
        month = months.label(axis[hole.start])
        yield f"the level changes by {change:+.0%} across the gap from {month}"
