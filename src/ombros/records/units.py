"""Units of rainfall and temperature, as headers and NetCDF attributes write them."""

import re
from dataclasses import dataclass

import numpy as np

from ombros.errors import RecordError

_DEPTHS = {
    (
        r"0[.,]1 ?mm|1/10 ?mm|mm ?/ ?10|mm ?x ?10|tenths?(?:[ -]of)?(?:[ -]a)?(?:[ -]?(?:mm|"
        r"millimet\w+))?"
    ): 0.1,
    r"0[.,]01 ?in\w*|hundredths(?: of)?(?: an)? in\w*": 0.254,
    r"mm|mil+imet\w+|kg ?/ ?m2|kg[ .]m-2|l ?/ ?m2": 1.0,
    r"cm|centimet\w+": 10.0,
    r'inch(?:es)?|ins?|"': 25.4,
    r"m|met(?:re|er)s?(?: of water equivalent)?": 1000.0,
}
_PER_DAY = {
    r"months?|mon|mo|mes": 0.0,
    r"days?|d|dia": 1.0,
    r"hours?|hr|h": 24.0,
    r"seconds?|sec|s": 86_400.0,
}
_TEMPERATURE = re.compile(
    r"(?:°|º|deg(?:rees?)?[ _]?)?([cfk])(?:elsius|ahrenheit|elvin)?", re.IGNORECASE
)
_BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]")


@dataclass(frozen=True)
class Unit:
    """A depth in millimetres, and for a rate how many of its periods make a day."""

    name: str
    millimetres: float = 1.0
    per_day: float = 0.0

    def to_mm(self, values: np.ndarray, days: np.ndarray | int) -> np.ndarray:
        """The amount over intervals of so many days."""
        if not self.per_day and self.millimetres == 1:
            return values
        return (values * self.millimetres * (self.per_day * days if self.per_day else 1)).round(6)


def parse(text: str) -> Unit | None:
    """The unit that a whole text names.

    >>> parse("kg m-2 s-1")
    Unit(name='kg m-2 s-1', millimetres=1.0, per_day=86400.0)
    """
    plain = re.sub(r"[*^()\[\]]", "", text.lower().replace("²", "2")).strip()
    for depth, millimetres in _DEPTHS.items():
        if re.fullmatch(depth, plain):
            return Unit(text.strip(), millimetres)
        for period, per_day in _PER_DAY.items():
            if re.fullmatch(
                rf"(?:{depth})(?:(?: ?/ ?| per | )(?:{period})|[ .](?:{period})-1)", plain
            ):
                return Unit(text.strip(), millimetres, per_day)
    return None


def require(text: str, where: str) -> Unit:
    if (unit := parse(text)) is None:
        raise RecordError(
            f"{where}: '{text}' is not a unit of rainfall. "
            "Use mm, cm, m, in or tenths-mm, or a rate such as mm/day."
        )
    return unit


def is_unit(text: str) -> bool:
    return bool(parse(text) or _TEMPERATURE.fullmatch(text.strip("()[]")))


def split(heading: str) -> tuple[str, str]:
    """A heading's name, and the text in its brackets."""
    found = _BRACKETS.search(heading)
    return (_BRACKETS.sub("", heading).strip(), found[1].strip()) if found else (heading, "")


def in_heading(heading: str, where: str) -> Unit | None:
    """The unit in a heading such as ``Rain (in)`` or ``precip_mm_day``."""
    bracketed = split(heading)[1]
    if "/" in bracketed:
        return require(bracketed, where)
    words = re.split(r"[\s_,()\[\]]+", heading.strip(" )]"))
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return parse(bracketed) or next(filter(None, map(parse, endings)), None)


def in_title(title: str) -> Unit | None:
    """The unit in a line such as "Monthly rainfall in inches", if it names just one."""
    pattern = (
        r"\b(?:(?:0[.,]1 ?|(?:tenths|hundredths) of (?:an? )?)?(?:mm|cm|inch(?:es)?|(?:mill|"
        r"cent)imet\w+)"
    )
    pattern += r"(?:(?:/| per )(?:day|month))?(?![-/\w])|(?<=\()in(?=\)))"
    named = {
        unit.millimetres: unit for unit in map(parse, re.findall(pattern, title.lower())) if unit
    }
    return named.popitem()[1] if len(named) == 1 else None


def to_celsius(values: np.ndarray, heading: str) -> np.ndarray:
    """Temperatures in degrees Celsius, if a heading or unit ends in Fahrenheit or kelvin."""
    scale = _TEMPERATURE.fullmatch(re.split(r"[\s_(\[]+", heading.strip(" )]"))[-1])
    letter = scale[1].lower() if scale else "c"
    return (values - 32) / 1.8 if letter == "f" else values - 273.15 if letter == "k" else values
