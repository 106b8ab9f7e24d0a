"""Numbers and tables as people read them."""

from collections.abc import Iterable
from typing import TextIO

import pandas as pd


def number(value: float, digits: int = 2, sign: str = "") -> str:
    """A number to fixed decimals; nothing if it is undefined.

    >>> number(-0.001), number(-1.5, 1), number(float("nan"))
    ('0.00', '−1.5', '')
    """
    return "" if pd.isna(value) else f"{value:{sign}z,.{digits}f}".replace("-", "−")


def percent(share: float, digits: int = 0, sign: str = "") -> str:
    return "" if pd.isna(share) else f"{number(100 * share, digits, sign)}%"


def skill(score: float) -> str:
    """A skill score as a signed percentage.

    >>> skill(0.0391)
    '+3.9%'
    """
    return percent(score, 1, "+")


def amount(value: float, *, coarse: bool = True) -> str:
    """Rain in whole millimetres from 10 up. A series that is not ``coarse`` keeps two more digits.

    >>> amount(12.34), amount(0.04), amount(12.34, coarse=False)
    ('12', '0', '12.34')
    """
    digits = int(abs(value) < 10) + 2 * (not coarse)
    return number(value, digits if round(value, digits) else 0)


def write_csv(parts: Iterable[pd.DataFrame], file: TextIO, digits: int = 7) -> None:
    """Write the parts of one table. Text that a spreadsheet would run gets an apostrophe."""
    for index, part in enumerate(parts):
        safe = part.copy()
        for name in part:
            if pd.api.types.is_float_dtype(part[name]):
                safe[name] = part[name] + 0.0  # Turns -0.0 into 0.0.
            elif not pd.api.types.is_numeric_dtype(part[name]):
                safe[name] = (
                    part[name].astype("string").str.replace(r"^([=+@-])", r"'\1", regex=True)
                )
        safe.to_csv(
            file, index=False, header=index == 0, float_format=f"%.{digits}g", lineterminator="\n"
        )
