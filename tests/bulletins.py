"""Making and reading bulletins."""

import copy
import re
import shutil
from html import unescape

import numpy as np

from ombros.report import bulletin
from ombros.results import Results, findings, store
from ombros.results.layout import ARRAYS

LANGUAGES = ("en", "es", "pt", "fr", "ms", "fa")
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
# As long as a note may be, in wide capitals, and on as many lines as will be kept.
LONGEST_NOTE = ("A\nB\nC\n" + "WARNING: MOVE HERDS FROM LOW GROUND NOW.\n" * 20)[:600]
SPILL = """() => [document.body, ...document.querySelectorAll(".wide, .middle")].flatMap(
    box => [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth])"""


def page(run, *, logo="", **settings):
    """A run's bulletin, as if it had been made with other settings."""
    other = copy.copy(run)
    other.settings = run.settings.model_copy(update=settings)
    other.dataset = run.dataset.assign_attrs({bulletin.LOGO: logo})
    return bulletin.html(other)


def editable(run):
    dataset, tables, groups = store.read(run._path)
    return Results(
        dataset.copy(deep=True), tables, {n: g.copy(deep=True) for n, g in groups.items()}
    )


def with_arrays(run, group="months", **arrays):
    """A copy with some arrays set, each to one value or to one for each station."""
    run = editable(run)
    for name, value in arrays.items():
        flags = ARRAYS[name].flags
        words = np.atleast_1d(value).tolist()
        codes = [flags.index(word) if word else np.nan for word in words] if flags else value
        run.groups[group][name].values.T[:] = codes
    run._tables[findings.TABLE] = findings.derive(run)
    return run


def text_of(markup):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def part(markup, name):
    return text_of(re.search(rf'<(\w+) id="{name}".*?</\1>', markup, re.S)[0])


def rows_of(markup):
    rows = re.findall(r"<tr>(.*?)</tr>", markup.split("<tbody>")[1], re.S)
    cells = (re.findall(r"<t[hd].*?</t[hd]>", re.sub("<i>.*?</i>", "", row)) for row in rows)
    return [list(map(text_of, row)) for row in cells]


def numbers(cells):
    found = re.findall(r"−?\d[\d,.]*", " ".join(cells))
    return [float(number.replace(",", "").replace("−", "-")) for number in found]
