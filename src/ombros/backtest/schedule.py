"""Who is forecast when, and with whom. Models are refitted at the end of each December."""

import enum
from collections.abc import Sequence

import numpy as np

from ombros import sphere

FEWEST_MONTHS = 60
LONGEST_SILENCE = 12
WINDOW_YEARS = 15  # Of past forecasts, from which blend weights and the spread are learned.
LARGEST_GROUP = 16

Group = tuple[str, ...]


class State(enum.IntEnum):
    """A station at an origin."""

    CLOSED = 0
    SHORT = 1
    READY = 2


class Role(enum.IntEnum):
    """A station at a refit."""

    NONE = 0
    ALONE = 1
    GROUPED = 2


def states(values: np.ndarray) -> np.ndarray:
    """The `State` of each (station, month), judged from the months up to it."""
    known, month = np.isfinite(values), np.arange(values.shape[-1])
    silence = month - np.maximum.accumulate(np.where(known, month, -LONGEST_SILENCE - 1), axis=-1)
    if_open = np.where(known.cumsum(axis=-1) >= FEWEST_MONTHS, State.READY, State.SHORT)
    return np.where(silence <= LONGEST_SILENCE, if_open, State.CLOSED).astype(np.int8)


def refit_for(origin: int) -> int:
    """The last December that is not after an origin."""
    return (origin + 1) // 12 * 12 - 1


def refits(first_origin: int, last_origin: int) -> range:
    """The refits that serve a run of origins."""
    return range(refit_for(first_origin), last_origin + 1, 12)


def roles(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The `Role` of each (station, position of a refit).

    A station joins a group if it is open and could reach five years before the next refit. One
    that is closed but reopens by then is fitted alone, so that it changes no other forecast.
    """
    state = states(values)
    long_enough = np.isfinite(values).cumsum(axis=-1)[:, at] >= FEWEST_MONTHS - 11
    needed = np.stack([(state[:, i : i + 12] == State.READY).any(axis=1) for i in at], axis=1)
    joins = long_enough & (state[:, at] != State.CLOSED)
    return np.select([joins, needed], [Role.GROUPED, Role.ALONE], Role.NONE).astype(np.int8)


def form_groups(names: Sequence[str], lat: np.ndarray, lon: np.ndarray) -> list[Group]:
    """Split sorted names into near-equal groups: by distance if located, else in order of name."""
    labels, located = np.array(names, object), np.isfinite(lat + lon)
    points = sphere.unit_vectors(lat[located], lon[located])
    in_order = np.arange((~located).sum(), dtype=float)[:, None]
    return _halve(labels[located], points) + _halve(labels[~located], in_order)


def _halve(names: np.ndarray, points: np.ndarray) -> list[Group]:
    parts = -(-len(names) // LARGEST_GROUP)
    if parts <= 1:
        return [tuple(sorted(names))] * parts
    order = points[:, np.ptp(points, axis=0).argmax()].argsort(kind="stable")
    sides = np.split(order, [round(len(names) * (parts // 2) / parts)])
    return [group for side in sides for group in _halve(names[side], points[side])]
