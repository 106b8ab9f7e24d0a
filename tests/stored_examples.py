"""What earlier releases stored, from ``tests/stored``."""

import tarfile
from pathlib import Path

STORED = Path(__file__).with_name("stored")
WRITTEN_IN = "/tmp/rain"  # The folder that the stored settings name.


def unpacked(name, folder):
    """One example, such as ``forecast`` of format 1 or ``format-2/months``, as a new folder."""
    target = folder / Path(name).name
    with tarfile.open(STORED / f"{name}.tar.xz") as archive:
        archive.extractall(target, filter="data")
    return target


def with_inputs(run):
    """The settings of an unpacked run of format 2, with its inputs beside it."""
    unpacked("format-2/inputs", run.parent)
    text = (run / "settings.toml").read_text(encoding="utf-8")
    settings = run.with_suffix(".toml")
    settings.write_text(text.replace(f"{WRITTEN_IN}/", ""), encoding="utf-8")
    return settings
