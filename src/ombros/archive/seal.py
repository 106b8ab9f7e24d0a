"""The list of an issue's files and their digests, by which any later change shows.

It is written as ``sha256sum`` writes it, so ``sha256sum -c SHA256SUMS`` checks an issue too.
"""

from pathlib import Path

from ombros.disk import digest

SEAL = "SHA256SUMS"
# File managers leave these, and hidden files, in a folder that was merely looked at.
_LEFT_BY_WINDOWS = ("thumbs.db", "desktop.ini")


def write(folder: Path) -> None:
    """Seal the files that a folder holds now."""
    (folder / SEAL).write_bytes(_listing(_digests(folder)))


def breach(folder: Path) -> str | None:
    """What is no longer as it was sealed, such as "forecast.csv is missing"."""
    if not (folder / SEAL).is_file():
        return f"{SEAL} is missing"
    listing, present = (folder / SEAL).read_bytes(), _digests(folder)
    if listing == _listing(present):
        return None
    lines = (line.partition("  ") for line in listing.decode(errors="replace").splitlines())
    sealed = {name: sha256 for sha256, _, name in lines if name}
    if not sealed or _listing(sealed) != listing:
        return f"{SEAL} has changed"
    name, _ = min(sealed.items() ^ present.items())
    if name not in present:
        return f"{name} is missing"
    return f"{name} has changed" if name in sealed else f"{name} was added"


def _digests(folder: Path) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): digest(path)
        for path in folder.rglob("[!.]*")
        if path.is_file() and path != folder / SEAL and path.name.lower() not in _LEFT_BY_WINDOWS
    }


def _listing(digests: dict[str, str]) -> bytes:
    lines = (f"{digests[name]}  {name}\n" for name in sorted(digests))
    return "".join(lines).encode(errors="replace")
