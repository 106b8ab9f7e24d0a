"""Serving the page on this computer only."""

import signal
import tempfile
from collections.abc import Callable
from pathlib import Path

import waitress

from ombros.errors import RunError
from ombros.web.app import MOST_UPLOAD_BYTES, create_app
from ombros.web.jobs import Jobs


def serve_until_stopped(port: int, announce: Callable[[str], object]) -> None:
    """Serve on 127.0.0.1 until Ctrl-C. Uploads and runs are kept in a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="ombros-", ignore_cleanup_errors=True) as folder:
        jobs = Jobs(Path(folder))
        try:
            # Above the page's own limit, so that the page is the one to explain it.
            server = waitress.create_server(
                create_app(jobs),
                host="127.0.0.1",
                port=port,
                max_request_body_size=4 * MOST_UPLOAD_BYTES,
            )
        except (OSError, ValueError, OverflowError) as error:
            raise RunError(
                f"Cannot listen on port {port} ({error}). Choose another with --port."
            ) from None
        announce(
            f"Open http://127.0.0.1:{server.effective_port}/ in a browser. Ctrl-C stops the server."
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            server.run()
        finally:
            jobs.cancel_all()
