"""Finds the binary, and runs it so that it ends with this process."""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from threading import Thread
from typing import Any

from .errors import StartError

STOP_TIMEOUT_SECONDS = 10
LOG_LINES_KEPT = 20
# The other variables describe the developer's own emulator, whose port and data a test must not take.
INHERITED_VARIABLES = ("COSMOLITE_CERT_DIR", "COSMOLITE_LOG_LEVEL")


def find_binary() -> Path:
    """The file that COSMOLITE_BIN names, or else the one that came in the wheel."""
    if named := os.environ.get("COSMOLITE_BIN"):
        return Path(named)
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("cosmolite") or ():
            if file.name in ("cosmolite", "cosmolite.exe"):
                return Path(file.locate()).resolve()
    raise StartError("the cosmolite binary is missing; install the wheel, or set COSMOLITE_BIN to its path")


class Process:
    """The system closes its standard input when this process ends, even if killed, and then it stops."""

    def __init__(self, flags: Sequence[str | os.PathLike[str]]) -> None:
        binary, pipe = find_binary(), subprocess.PIPE
        command = [binary, "--banner", "json", "--stop-with-stdin", *flags]
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=_environment(), encoding="utf-8", errors="replace"
            )
        except OSError as error:
            raise StartError(f"cannot run {binary}: {error}") from error
        self._log: deque[str] = deque(maxlen=LOG_LINES_KEPT)
        self._log_reader = Thread(target=self._forward_log, name="cosmolite-log", daemon=True)
        self._log_reader.start()

    def read_banner(self) -> Any:
        """Waits until clients can connect."""
        line = next(iter(self._child.stdout or ()), "")
        try:
            return json.loads(line)
        except ValueError:
            self.stop()
            cause = "".join(self._log) or line or f"it ended with status {self._child.returncode}"
            raise StartError(f"cosmolite did not start: {cause.strip()}") from None

    def stop(self) -> None:
        if self._child.stdin:
            self._child.stdin.close()
        # A forked process may hold the pipe open. Windows has no fork, and no gentle signal.
        if sys.platform != "win32":
            self._child.terminate()
        try:
            self._child.wait(STOP_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self._log_reader.join()
        for stream in filter(None, (self._child.stdout, self._child.stderr)):
            stream.close()

    def _forward_log(self) -> None:
        for line in self._child.stderr or ():
            self._log.append(line)
            # The pipe must be drained even if our own stream has been closed.
            with suppress(OSError, ValueError):
                print(line, end="", file=sys.stderr)


def _environment() -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("COSMOLITE_") or name in INHERITED_VARIABLES
    }
    return {**inherited, "COSMOLITE_PORT": "0", "COSMOLITE_CONFIG": "none"}
