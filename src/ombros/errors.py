"""Errors that the command line and the web page show as one message, without a traceback."""


class OmbrosError(Exception):
    """A problem that the user can mend. The message says where, what and how."""


class RecordError(OmbrosError, ValueError):
    """An input file or table cannot be read, or cannot support the work asked for."""


class SettingsError(OmbrosError, ValueError):
    """An option or a settings file is wrong."""


class RunError(OmbrosError):
    """The run cannot go on: a folder, a scheduler or an optional package is not usable."""


def missing_extra(extra: str, purpose: str) -> RunError:
    """The error for an optional dependency that is not installed."""
    return RunError(
        f"{purpose} needs the '{extra}' extra. "
        f'In the ombros source folder, run: pip install ".[{extra}]"'
    )
