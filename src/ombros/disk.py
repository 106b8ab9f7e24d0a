"""Files on a disk: their digests, and what is said when one cannot be written."""

import contextlib
import errno
import hashlib
from collections.abc import Iterator
from pathlib import Path

from ombros.errors import RunError

_ADVICE = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space"),
    **dict.fromkeys((errno.EEXIST, errno.ENOTDIR), "Move the file that is in the folder's way"),
}
_USUAL_ADVICE = "Check that you may write there and that none of its files is open"


def digest(path: Path) -> str:
    """A file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def writing(folder: Path, otherwise: str) -> Iterator[None]:
    """Turn a failure to write in a folder into a message, which ends with the alternative."""
    try:
        yield
    except OSError as error:
        advice = _ADVICE.get(error.errno or 0, _USUAL_ADVICE)
        raise RunError(
            f"Cannot write {error.filename or folder}: {error.strerror or error}. "
            f"{advice}, or {otherwise}."
        ) from None
    except RuntimeError as error:
        if not str(error).startswith("NetCDF: HDF error"):  # All that it says of a full disk.
            raise
        raise RunError(
            f"Cannot write a NetCDF file in {folder}: the disk is probably full. "
            f"{_ADVICE[errno.ENOSPC]}, or {otherwise}."
        ) from None


def begun(path: Path) -> Path:
    """A new file for NetCDF to replace, which would call a full disk "Permission denied"."""
    path.write_bytes(bytes(4096))
    return path
