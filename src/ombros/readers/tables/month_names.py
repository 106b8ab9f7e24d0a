"""Month names in common languages."""

from collections.abc import Iterable, Sequence
from functools import cache

from babel.dates import get_month_names
from babel.localedata import locale_identifiers

from ombros.readers.tables.table import fold, is_number

LANGUAGES = "en es pt fr de it nl ms id tr sv nb da pl cs ro sw ru uk el ar fa hi".split()
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()
_OTHER_SPELLINGS = {"es": {"setiembre": 8}}
# Each Solar Hijri month, from the spring equinox, in Persian and as it is transcribed.
_SOLAR_HIJRI = (
    "farvardin فروردین|ordibehesht اردیبهشت|khordad خرداد|tir تیر|mordad amordad مرداد امرداد"
    "|shahrivar شهریور|mehr مهر|aban آبان|azar آذر|dey day dei دی|bahman بهمن|esfand اسفند"
).split("|")
_SOLAR_MONTHS = {fold(n): month for month, names in enumerate(_SOLAR_HIJRI) for n in names.split()}


def solar_months(texts: Iterable[str]) -> dict[str, int]:
    """The Solar Hijri month (from 0) of each text that names one, if more than one is named."""
    found = {text: _SOLAR_MONTHS.get(fold(text)) for text in texts}
    named = {text: month for text, month in found.items() if month is not None}
    return named if len(named) > 1 or not {"day"} & set(map(fold, named)) else {}


@cache
def _spellings(language: str) -> list[tuple[str, int]]:
    return [
        (fold(name).replace(" ", ""), month - 1)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for month, name in get_month_names(width, context, language).items()
    ] + list(_OTHER_SPELLINGS.get(language, {}).items())


@cache
def _matches(word: str, language: str) -> frozenset[int]:
    """The calendar months (from 0) whose name starts with a folded word."""
    start = word.replace(" ", "")
    return frozenset(
        month for name, month in _spellings(language) if word and name.startswith(start)
    )


def resolve(words: Iterable[str], languages: Iterable[str] = LANGUAGES) -> dict[str, int]:
    """The calendar month of each folded word, in the one language that explains most of them."""
    wanted = {word for word in words if len(word) >= 3}
    best: dict[str, int] = {}
    for language in languages:
        if len(best) in (len(wanted), 12 * 4):
            break
        found = {w: min(months) for w in wanted if len(months := _matches(w, language)) == 1}
        best = max(best, found, key=len)
    return best


def every_language() -> list[str]:
    """All that Babel knows. Loading them takes seconds, so they serve only a named column."""
    return [*LANGUAGES, *sorted(name for name in locale_identifiers() if "_" not in name)]


def month_columns(headings: Sequence[str]) -> dict[int, int]:
    """If twelve headings are the months: the calendar month at each of their positions.

    >>> month_columns(["Year", *"JFMAMJJASOND"])[7]
    6
    """
    if len(headings) > 60 or sum(not is_number(heading) for heading in headings) < 12:
        return {}
    words = [fold(heading) for heading in headings]
    if set(_ROMAN) <= set(words):
        return {i: _ROMAN.index(word) for i, word in enumerate(words) if word in _ROMAN}
    for language in LANGUAGES:
        options = [_matches(word, language) for word in words]
        named = {i: min(o) for i, o in enumerate(options) if len(o) == 1 and len(words[i]) >= 3}
        if sorted(named.values()) == list(range(12)):
            return named
        # Initials, or "jui" for both juin and juillet, are told apart by position.
        for start in range(len(words) - 11):
            for opening in options[start]:
                run = {start + step: (opening + step) % 12 for step in range(12)}
                if all(month in options[position] for position, month in run.items()):
                    return run
    return {}
