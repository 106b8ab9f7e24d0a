"""What is forecast: one month, or the total of several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ombros.errors import SettingsError

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
SPI_SCALES = (1, 3, 6, 12)  # The months in each window of the drought index.
_INITIALS = 2 * "".join(name[0] for name in MONTH_NAMES).lower()


@dataclass(frozen=True, order=True)
class Target:
    """Some consecutive months, counted from the origin.

    Lead 1 is the month after the origin. A lead of 0 or less means that the target has begun, as
    an SPI window or a season under way has.

    >>> Target(-1, 4).observed_months, Target(-1, 4).remainder
    (2, Target(lead=1, length=2))
    """

    lead: int
    length: int = 1

    @property
    def last_lead(self) -> int:
        return self.lead + self.length - 1

    @property
    def leads(self) -> range:
        return range(self.lead, self.last_lead + 1)

    @property
    def observed_months(self) -> int:
        """How many of its months are known at the origin."""
        return max(1 - self.lead, 0)

    @property
    def remainder(self) -> "Target":
        """The part that is still to come."""
        return Target(max(self.lead, 1), self.length - self.observed_months)


def usually_covering(offered: Sequence[Target], starts: Sequence[int], wanted: Target) -> list[int]:
    """`covering`, of the targets that most ``starts`` have.

    A model's latest forecasts often reach further than its hindcasts do.
    """
    usual = [i for i, count in enumerate(starts) if 2 * count > max(starts)]
    return [usual[i] for i in covering([offered[i] for i in usual], wanted)]


def covering(offered: Sequence[Target], wanted: Target) -> list[int]:
    """The positions of the targets on offer that stand for another best, if any overlap it.

    That is the same target, or else its single months if they make up half of it, or else the
    season that shares most with it.

    >>> covering([Target(1), Target(2), Target(3)], Target(2, 3))
    [1, 2]
    """
    if wanted in offered:
        return [offered.index(wanted)]
    single = [i for i, one in enumerate(offered) if one.length == 1 and one.lead in wanted.leads]
    if 2 * len(single) >= wanted.length:
        return single
    shared = [len({*one.leads} & {*wanted.leads}) / (one.length + wanted.length) for one in offered]
    best = max(shared, default=0)
    return [shared.index(best)] if best else []


@dataclass(frozen=True)
class Season:
    """The same months of every year. ``first`` is 0 for January."""

    first: int
    length: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """The season written as ``Feb-May``, ``FMAM``, ``2-5`` or ``June``.

        >>> str(Season.parse("djf")), Season.parse("February to May")
        ('Dec-Feb', Season(first=1, length=4))
        """
        words = re.split(r"\s*[-–—/:]\s*|\s+to\s+|\s+", text.strip().lower())
        ends = [_month_named(word) for word in words]
        if len(ends) <= 2 and min(ends) >= 0:
            return cls(ends[0], (ends[-1] - ends[0]) % 12 + 1)
        if len(words) == 1 and 2 <= len(words[0]) <= 12 and words[0] in _INITIALS:
            return cls(_INITIALS.index(words[0]), len(words[0]))
        raise SettingsError("write a season as its first and last month, such as Feb-May, or FMAM")

    @property
    def last(self) -> int:
        return (self.first + self.length - 1) % 12

    def after(self, origin: int) -> Target:
        """The next such season that is not over at an origin."""
        last_lead = (self.last - origin - 1) % 12 + 1
        return Target(last_lead - self.length + 1, self.length)

    def __str__(self) -> str:
        return "-".join(dict.fromkeys(MONTH_NAMES[m][:3] for m in (self.first, self.last)))


def _month_named(word: str) -> int:
    """0 for January, and -1 for anything that is not a month."""
    if word.isdecimal():
        return int(word) - 1 if len(word) <= 2 and int(word) <= 12 else -1
    named = (i for i, name in enumerate(MONTH_NAMES) if name.lower().startswith(word))
    return next(named, -1) if len(word) >= 3 else -1
