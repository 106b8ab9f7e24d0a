"""What every part of a bulletin is written from, and the terms that they share."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ombros import gaps
from ombros.plots.style import short
from ombros.report import words
from ombros.report.bulletin.places import Places
from ombros.report.catalogue.language import Language
from ombros.report.trust import Judge, Standing
from ombros.results.issued import Issued, Outlook
from ombros.scores.probabilistic import at

LONGEST_NAME = 48  # In a heading.
_MOST_DIGITS = 5  # Of a number in the table. Larger ones are given in thousands or millions.
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Wording:
    """One run's outlook, for some places, in one language."""

    judge: Judge
    places: Places
    language: Language

    @property
    def issued(self) -> Issued:
        return self.judge.issued

    @property
    def lone(self) -> int | None:
        """The row of the only place that there is to speak of, or None."""
        return self.places.listed[0] if len(self.places.listed) == 1 else None

    @property
    def quantity(self) -> str:
        _, variable = self.language.gettext, self.issued.variable
        known = {"rain": _("Rainfall"), "temp": _("Temperature")}
        return known.get(variable.name) or self.language.quoted(short(variable.name, LONGEST_NAME))

    @cached_property
    def _power(self) -> int:
        """The power of ten in which values are given."""
        largest = gaps.filled(abs(self.issued.headline["mean"][self.places.listed])).max(initial=1)
        digits = int(np.log10(largest)) + 1
        return 3 * ((digits - 2) // 3) if digits > _MOST_DIGITS else 0

    @property
    def units(self) -> str:
        units = self.issued.variable.units
        if units == "mm" and not self._power:
            return self.language.gettext("mm")
        times = f"×10{str(self._power).translate(_RAISED)} " * bool(self._power)
        units = (times + short(units, 16)).strip()
        return units and self.language.quoted(units)

    @property
    def thirds(self) -> tuple[str, str, str]:
        _ = self.language.gettext
        return _("Below normal"), _("Near normal"), _("Above normal")

    def name(self, row: int) -> str:
        name = self.issued.names[row]
        if name == "catchment" and not self.issued.run.gauges[row]:
            return self.language.gettext("Whole catchment")
        return " ".join(name.split())

    def period(self, outlook: Outlook) -> str:
        return self.language.period(*outlook.span)

    def values(self, outlook: Outlook, row: int) -> dict[str, str]:
        """One forecast's amounts, with the report's digits; nothing for any that is undefined."""
        values = {name: outlook[name][row] for name in ("mean", "normal", "lower", "upper")}
        values["fallen"] = outlook.so_far[row]
        values |= {f"q{level}": at(outlook["quantiles"][row], level / 100) for level in (10, 90)}
        written = partial(words.written, variable=self.issued.variable)
        return {n: self.language.figures(written(v / 10**self._power)) for n, v in values.items()}

    def measured(self, written: str) -> str:
        return f"{written}\N{NO-BREAK SPACE}{self.units}" if self.units else written

    def share(self, count: int, total: int) -> str:
        """As in "3 of 12 stations"."""
        ngettext, some = self.language.ngettext, self.language.number(count, 0)
        if self.places.kind == "region":
            return ngettext("{some} of {n} region", "{some} of {n} regions", total, some=some)
        if self.places.kind == "cell":
            return ngettext("{some} of {n} grid cell", "{some} of {n} grid cells", total, some=some)
        return ngettext("{some} of {n} station", "{some} of {n} stations", total, some=some)

    def verdict(self, standing: Standing) -> str:
        """The verdict against climatology, in a word or two."""
        _ = self.language.gettext
        if standing.doubted and standing.verdict == "better":
            return _("in doubt")
        return {
            "better": _("better"),
            "no better": _("no better"),
            "worse": _("worse"),
            "too short": _("too short"),
        }.get(standing.verdict, "")
