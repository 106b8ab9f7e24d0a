"""Writing a fitted model out as text."""

from collections.abc import Iterable, Sequence
from typing import Any


def input_names(model: Any, names: Sequence[str] | None) -> list[str]:
    """The names given, or those of the fitted table's columns, or x0, x1 and so on."""
    if names is not None:
        return list(names)
    return list(getattr(model, "feature_names_in_", [f"x{i}" for i in range(model.n_features_in_)]))


def equation(intercept: float, terms: Iterable[tuple[float, str]]) -> str:
    """A linear equation, leaving out the terms whose coefficient is zero.

    >>> equation(1.0, [(-2.0, "rain"), (0.0, "temp")])
    'y = 1 - 2 * rain'
    """
    parts = [f" {'-' if c < 0 else '+'} {abs(c):.4g} * {term}" for c, term in terms if c]
    return f"y = {intercept:.4g}" + "".join(parts)
