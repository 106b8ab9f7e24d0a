"""Units of rainfall and temperature, as headers and NetCDF attributes write them."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from ombros.errors import RecordError
from ombros.records import volumes

_MM = r"mm|мм|mil+[ií]met\w+"
_INCHES = r"inch(?:es)?|pulgadas?|polegadas?|pouces?|zoll"
_TENTH = r"(?:tenth|10th|d[eé]cim[aoi]|dixi[eè]me|zehntel|tiende)s?(?:[ -](?:of|de|di))?(?:[ -]a)?"
_TENTHS = rf"(?:0[.,]1|1/10) ?(?:{_MM})|{_TENTH}[ -]?(?:{_MM})|mm ?[/x×*] ?10(?!\d)"
_HUNDREDTHS_MM = rf"(?:0[.,]01|1/100) ?(?:{_MM})|hundredths(?: of)?(?: a)? (?:{_MM})"
_HUNDREDTHS = r"0[.,]01 ?in\w*|hundredths(?: of)?(?: an)? in\w*"
_DEPTHS = {
    rf"{_TENTHS}|tenths|mm ?[/x×]? ?10": 0.1,
    _HUNDREDTHS_MM: 0.01,
    rf"{_HUNDREDTHS}|points": 0.254,
    rf"{_MM}|kg ?/ ?m2|kg[ .]m-2|l ?/ ?m2": 1.0,
    r"cm|centimet\w+": 10.0,
    rf'{_INCHES}|ins?|"': 25.4,
    r"m|met(?:re|er)s?(?: of water equivalent)?": 1000.0,
}
_PER = r"(?: ?/ ?| per | |(?<=mm)(?=day|mon|hr))"
_PER_DAY = {
    r"months?|mon|mo|mes|mois|monat": 0.0,
    r"days?|dy?|d[ií]a|jour|j|tag": 1.0,
    r"hours?|hr|h": 24.0,
    r"seconds?|sec|s": 86_400.0,
}
# In a sentence, a depth after a number is an amount, unless it is given as the unit: "in 0.1 mm".
_IN_SENTENCE = re.compile(
    rf"(?:(?:\b[ei][nm]|\bunits?:?|[(\[]|(?={_TENTH}|mm))"
    rf" ?({_TENTHS}|{_HUNDREDTHS}|{_HUNDREDTHS_MM})"
    r"|(?<![.\w/-])(?:(?<!\d )|(?<=\d{4} ))"
    rf"({_MM}|cm|centimet\w+|(?!inch \w)(?:{_INCHES})|(?<=\()in(?=\.?\))))"
    rf"((?: ?/ ?| per )(?:{'|'.join(_PER_DAY)})| d(?:ay)?-1)?(?![-/\w])"
)
_TEMPERATURE = re.compile(
    r"(?:°|º|deg(?:rees?)?[ _]?)?([cfk])(?:elsius|ahrenheit|elvin)?", re.IGNORECASE
)
# A place may be called Inch or Five Points, or lie in "IN".
_AFTER_A_NAME = re.compile(r"\w[\s_(\[-]+(in|(?i:inches|cm|mm(?:[/_ ]?day)?))[.)\]]*$")
_ALSO_WORDS = re.compile(r"(?i)points|in \w+")  # "Rain in month" is in no unit.
_OTHER_UNIT = re.compile(
    r"[°º] ?[cfk]|deg(rees?)?[ _]?[cfk]|celsius|fahrenheit|kelvin|%|percent|[hk]pa|mb(ar)?"
    r"|(k?m|l|ml|m3|ft3) ?(/ ?(s|sec|h|d|day)|[ .]s-1)|m3s?|hm3|mcm|cumecs?|cusecs?|cfs|knots|mph"
    r"|(w|mj|kwh) ?(/ ?m2|m-2).*|days|hours|acre.?f(ee)?t"
)
# Titles give a gauge's height in these too, so they say nothing against rain.
_HEIGHTS = re.compile(r"(?i)ft|feet|m ?(a?m?sl|aod|bgl|nap|ngf)")
_BRACKETS = re.compile(r"[(\[]([^)\]]*)[)\]]")


@dataclass(frozen=True)
class Unit:
    """A depth in millimetres, and for a rate how many of its periods make a day."""

    name: str
    millimetres: float = 1.0
    per_day: float = 0.0

    def to_mm(self, values: np.ndarray, days: np.ndarray | float) -> np.ndarray:
        """The amount over intervals of so many days."""
        if not self.per_day and self.millimetres == 1:
            return values
        return (values * (self.millimetres * (self.per_day * days if self.per_day else 1))).round(6)

    def same_as(self, other: "Unit") -> bool:
        return (self.millimetres, self.per_day) == (other.millimetres, other.per_day)

    @property
    def has_period(self) -> bool:
        """Whether it says what the depth fell in, as mm/day and mm/month do."""
        return bool(self.per_day) or self.is_per_month

    @property
    def is_per_month(self) -> bool:
        return bool(re.search(r"(?i)\W(mo|mes)|mmmon", self.name))


ASSUMED = Unit("mm (assumed)")


def parse(text: str) -> Unit | None:
    """The unit that a whole text names.

    >>> parse("kg m-2 s-1")
    Unit(name='kg m-2 s-1', millimetres=1.0, per_day=86400.0)
    """
    plain = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    plain = re.sub(r"[*^()\[\]]", "", plain).strip(" .")
    for depth, millimetres in _DEPTHS.items():
        if re.fullmatch(depth, plain):
            return Unit(text.strip(), millimetres)
        for period, per_day in _PER_DAY.items():
            if re.fullmatch(rf"(?:{depth})(?:{_PER}(?:{period})|[ .](?:{period})-1)", plain):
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
    bare = text.strip("()[]")
    return bool(
        parse(text) or _TEMPERATURE.fullmatch(bare) or is_foreign(bare) or _HEIGHTS.fullmatch(bare)
    )


def is_foreign(text: str) -> bool:
    """Whether a text is a unit that rain cannot be in.

    >>> [is_foreign(text) for text in ("m³/s", "°C", "hPa", "mm/day", "Oxford")]
    [True, True, True, False, False]
    """
    plain = re.sub(r"[*^]", "", unicodedata.normalize("NFKC", text.replace("º", "°")).lower())
    return bool(_OTHER_UNIT.fullmatch(plain.strip(" .")))


def split(heading: str) -> tuple[str, str]:
    """A heading's name, and the text in its brackets."""
    found = _BRACKETS.search(heading)
    return (_BRACKETS.sub("", heading).strip(), found[1].strip()) if found else (heading, "")


def after_name(heading: str) -> str:
    """The unit that a heading gives in brackets or as its last word, whatever it measures, or "".

    >>> [after_name(text) for text in ("Q (m3/s)", "flow_cfs", "Ford (upper)")]
    ['m3/s', 'cfs', '']
    """
    name, bracketed = split(heading)
    return next(filter(is_unit, [bracketed, *re.split(r"[\s_]+", name)[1:][-1:]]), "")


def candidates(text: str) -> list[str]:
    """The parts of a label that stand where a unit would: in brackets, or after "in" or "unit"."""
    introduced = re.findall(r"(?i)(?:units?(?: of measure\w*)?:?| in) +(\S+)", text)
    return [*_BRACKETS.findall(text), *introduced]


def in_label(text: str) -> list[str]:
    """The units of any quantity in a line of a title. Some are evident wherever they stand.

    >>> in_label("Flow at Kew, m3/s"), in_label("In degrees Fahrenheit"), in_label("Kew, MB")
    (['m3/s'], ['Fahrenheit'], [])
    """
    evident = re.findall(r"(?i)°[cf]\b|\b(?:celsius|fahrenheit|cfs|cumecs|[\w^]+/\w+)\b", text)
    return list(filter(is_unit, [*candidates(text), *evident]))


def are_alike(one: str, other: str) -> bool:
    """Whether two texts are one unit.

    >>> are_alike("m³/s", "m3 s-1"), are_alike("cfs", "ft^3/s"), are_alike("m", "ft")
    (True, True, False)
    """
    if (depth := parse(one)) and (other_depth := parse(other)):
        return depth.same_as(other_depth)
    if flow := volumes.parse(one):
        return flow == volumes.parse(other)
    return _spelling(one) == _spelling(other)


def _spelling(unit: str) -> str:
    plain = re.sub(r"(?<=s)(ec|-1)$|[\W_]", "", unicodedata.normalize("NFKC", unit).lower())
    return temperature_scale(unit) or plain.replace("feet", "ft")


def in_heading(heading: str, where: str) -> Unit | None:
    """The unit in a heading of rainfall.

    >>> [in_heading(text, "").name for text in ("Rain (in.)", "precip_mm_day", "RainInches")]
    ['in.', 'mm day', 'Inches']
    """
    for bracketed in _BRACKETS.findall(heading):
        if (unit := parse(bracketed)) is not None:
            return unit
        if re.search(r"/|mm.*\d|\d.*mm", bracketed):
            return require(bracketed, where)
    return _in_words(heading)


def _in_words(heading: str) -> Unit | None:
    """The longest run of words that is a unit. "in" and "m" count only after another."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=rain|ecip|fall|prcp)(?=mm|cm|in)", " ", heading)
    words = [word for word in re.split(r"[\s_()\[\]]+|[-.,](?!\d)|/(?=mm|cm|in)", spaced) if word]
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            run = " ".join(words[start : start + length])
            last = start + length == len(words)
            is_word = _ALSO_WORDS.fullmatch(run) or (run.lower() in ("in", "ins", "m") and not last)
            is_word = is_word or heading.lower() == "m"
            if not is_word and (unit := parse(run)):
                return unit
    return None


def shared(headings: list[str]) -> Unit | None:
    """The unit that follows the name in every heading, as in ``Oxford_in`` and ``Leeds_in``."""
    endings = {found[1] if (found := _AFTER_A_NAME.search(text)) else "" for text in headings}
    return parse(endings.pop()) if len(endings) == 1 else None


def in_sentence(text: str) -> list[Unit]:
    """The units that a piece of prose names."""
    return [unit for found in _IN_SENTENCE.findall(text) if (unit := parse("".join(found)))]


def temperature_scale(heading: str) -> str:
    """The scale that a heading or a unit ends in: "°C", "°F", "K", or ""."""
    scale = _TEMPERATURE.fullmatch(re.split(r"[\s_(\[]+", heading.strip(" )]"))[-1])
    return {"c": "°C", "f": "°F", "k": "K"}[scale[1].lower()] if scale else ""


def to_celsius(values: np.ndarray, unit: str) -> np.ndarray:
    scale = temperature_scale(unit)
    if scale == "°F":
        return (values - 32) / 1.8
    return values - 273.15 if scale == "K" else values
