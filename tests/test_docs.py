"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest
from made_up import TINY_FLAGS, command

import ombros
from ombros import plots

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
EXAMPLES = {
    name: found
    for name, text in PAGES.items()
    if (found := re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL))
}
# The same commands, on less data and with less training.
SMALLER = [("--start", "1984-01"), ("--only", "BOULDER_050848")]


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    scope = {}
    for language, code in EXAMPLES[name]:
        if language == "python":
            exec(code, scope)
            continue
        for line in code.splitlines():
            typed, _, saved = line.partition(" > ")
            program, *arguments = shlex.split(typed)
            assert program == "ombros"
            if arguments[0] not in ("check", "report"):
                arguments += TINY_FLAGS
                arguments += [part for pair in SMALLER if pair[0] not in arguments for part in pair]
            capsys.readouterr()
            assert command(*arguments) == 0, line
            if saved:
                Path(saved).write_text(capsys.readouterr().out, encoding="utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_links_and_flags_exist(name):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([\w-]+))?\)", PAGES[name]):
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [title.lower().replace(" ", "-") for title in titles]
    flags = {
        flag.replace("-", "_") for flag in re.findall(r"(?<![\w-])--([a-z][a-z-]+)", PAGES[name])
    }
    others = {"out", "config", "csv", "port", "help", "nworkers", "nthreads", "mealpy", "no_ets"}
    assert flags <= {*ombros.Settings.model_fields, *others}


def test_the_reference_lists_every_setting_and_figure():
    for name, field in ombros.Settings.model_fields.items():
        assert re.search(
            rf"\| `{name}` \|.*{re.escape(field.description)}", PAGES["docs/reference/commands.md"]
        )
    assert all(f"`{name}" in PAGES["docs/reference/python.md"] for name in plots.__all__)
