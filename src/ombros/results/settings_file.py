"""The ``settings.toml`` that is kept beside a run's results."""

import re

from ombros.records import wording
from ombros.results.results import Results

_NOT_FILED = "# A repeat is filed as an issue only if you give --archive again.\n# "


def settings_text(results: Results) -> str:
    """The run's ``settings.toml``, headed by what it cannot repeat.

    A forecast's does not file again: an issue is for good, and a repeat is often only a trial.
    """
    text = results.dataset.attrs["settings"]
    if results.kind == "forecast":
        text = re.sub(r"(?m)^archive = ", _NOT_FILED + r"\g<0>", text)
    unsaved = (f"# {' '.join(line.split())}\n" for line in wording.unsaved(results.dataset))
    return "".join(unsaved) + text
