"""A running emulator and its controls."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from datetime import timedelta
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, cast
from urllib.parse import quote, urlsplit

from .budget import Cost, Spending, enforce
from .errors import ControlError
from .process import Process
from .replies import Clock, ContainerStats, Fault, LoggedRequest, Operation, Outage, Region, Settings, Stats

# Long enough for a clock advance that purges millions of items.
REPLY_TIMEOUT_SECONDS = 120


def start(*flags: str | os.PathLike[str]) -> "Emulator":
    """Starts an emulator on a free port, with the flags of the `cosmolite` command."""
    with ExitStack() as cleanup:
        process = Process(flags)
        cleanup.callback(process.stop)
        banner = process.read_banner()
        if banner["certificatePath"] is None:
            file = Path(cleanup.enter_context(TemporaryDirectory()), "cosmolite.pem")
            file.write_text(banner["certificate"], encoding="ascii")
            banner["certificatePath"] = file
        return Emulator(banner, cleanup.pop_all())


class Emulator:
    """Made by `start`. It stops at the end of a `with` block, on `stop`, or when this process ends."""

    def __init__(self, banner: Mapping[str, Any], cleanup: ExitStack) -> None:
        self.endpoint: str = banner["endpoint"]
        self.key: str = banner["key"]
        self.connection_string: str = banner["connectionString"]
        self.certificate: str = banner["certificate"]
        self.certificate_path: Path = Path(banner["certificatePath"]).absolute()
        self._cleanup = cleanup

    def __enter__(self) -> "Emulator":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Returns once the port is free."""
        self._cleanup.close()

    def clock(self) -> Clock:
        return cast(Clock, self.control("GET", "clock"))

    def advance_clock(self, by: int | timedelta) -> Clock:
        """Lets whole seconds pass, and returns once the purge has done what they pay for."""
        seconds = by // timedelta(seconds=1) if isinstance(by, timedelta) else by
        return cast(Clock, self.control("POST", "clock", {"advanceSeconds": seconds}))

    def freeze_clock(self) -> Clock:
        return cast(Clock, self.control("POST", "clock", {"frozen": True}))

    def resume_clock(self) -> Clock:
        return cast(Clock, self.control("POST", "clock", {"frozen": False}))

    def stats(self) -> Stats:
        return cast(Stats, self.control("GET", "stats"))

    def container_stats(self, database: str, container: str) -> ContainerStats:
        for entry in self.stats()["containers"]:
            if (entry["database"], entry["id"]) == (database, container):
                return entry
        raise ControlError(HTTPStatus.NOT_FOUND, f"There is no container {database}/{container}.")

    def configure(self, *, throttle: bool | None = None, purge_delay_seconds: int | None = None) -> Settings:
        """Changes the settings that are given, and returns them all."""
        change = {"throttle": throttle, "purgeDelaySeconds": purge_delay_seconds}
        return cast(Settings, self.control("PATCH", "settings", change))

    def reset(self, *, force: bool = False) -> None:
        """Returns to the seed, or to no data. With --data-path it needs `force`."""
        self.control("POST", "reset", {"force": force})

    def split(self, database: str, container: str) -> list[str]:
        """Splits the widest partition key range, and returns the ids of its halves."""
        return list(self.control("POST", "split", {"database": database, "container": container})["children"])

    def regions(self) -> list[Region]:
        """The regions in order of failover priority."""
        return self._regions("GET", "regions")

    def add_region(self, name: str, *, lag: float | timedelta | None = None) -> list[Region]:
        return self._regions("POST", "regions", {"name": name, "lagSeconds": _seconds(lag)})

    def remove_region(self, name: str) -> list[Region]:
        return self._regions("DELETE", _region_route(name))

    def set_region_lag(self, name: str, lag: float | timedelta) -> list[Region]:
        """Sets how long writes take between the region and the hub, in seconds of the emulator's clock."""
        return self._regions("PATCH", _region_route(name), {"lagSeconds": _seconds(lag)})

    def take_region_down(self, name: str, *, outage: Outage = "unavailable") -> list[Region]:
        return self._regions("PATCH", _region_route(name), {"status": "down", "outage": outage})

    def bring_region_up(self, name: str) -> list[Region]:
        return self._regions("PATCH", _region_route(name), {"status": "up"})

    def fail_over(self, name: str, *, force: bool = False) -> list[Region]:
        """Makes the region the hub. With `force`, the writes that have not reached it are lost."""
        return self._regions("POST", "failover", {"region": name, "force": force})

    def _regions(self, method: str, route: str, body: Mapping[str, Any] | None = None) -> list[Region]:
        return list(self.control(method, route, body)["regions"])

    def save_snapshot(self, name: str) -> None:
        self.control("PUT", _snapshot_route(name))

    def restore_snapshot(self, name: str) -> None:
        self.control("POST", f"{_snapshot_route(name)}/restore")

    def delete_snapshot(self, name: str) -> None:
        self.control("DELETE", _snapshot_route(name))

    def add_fault(
        self,
        *,
        status: int | None = None,
        substatus: int | None = None,
        retry_after_ms: int | None = None,
        delay_ms: int | None = None,
        drop: Literal["before", "after"] | None = None,
        operations: Sequence[Operation] = (),
        database: str | None = None,
        container: str | None = None,
        region: str | None = None,
        count: int | None = None,
        rate: float | None = None,
        seed: int = 0,
    ) -> Fault:
        """Makes matching requests fail, wait or lose their connection."""
        effect = {"status": status, "substatus": substatus, "retryAfterMs": retry_after_ms}
        effect_on_connection = {"delayMs": delay_ms, "drop": drop}
        scope = {"operations": operations, "database": database, "container": container, "region": region}
        rule = {**effect, **effect_on_connection, **scope, "count": count, "rate": rate, "seed": seed}
        return cast(Fault, self.control("POST", "faults", rule))

    def faults(self) -> list[Fault]:
        return list(self.control("GET", "faults")["faults"])

    def clear_faults(self) -> None:
        self.control("DELETE", "faults")

    def requests(self, *, after: int = 0) -> list[LoggedRequest]:
        """The latest requests whose `sequence` is above `after`, oldest first."""
        return list(self.control("GET", f"requests?after={after}")["requests"])

    def costs(self) -> list[Cost]:
        """Request units since the start, by container, operation and query shape."""
        return list(self.control("GET", "costs")["costs"])

    def budget(self, request_units: float, *, allow_scans: bool = True) -> AbstractContextManager[Spending]:
        """Raises `BudgetError` at the end of a `with` block that has spent more."""
        return enforce(self.costs, request_units, allow_scans)

    def control(self, method: str, route: str, body: Mapping[str, Any] | None = None) -> Any:
        """Calls any route under /_cosmolite/, and returns its JSON."""
        with closing(HTTPConnection(urlsplit(self.endpoint).netloc, timeout=REPLY_TIMEOUT_SECONDS)) as connection:
            text = None if body is None else json.dumps(body)
            connection.request(method, f"/_cosmolite/{route}", text, {"authorization": f"Bearer {self.key}"})
            reply = connection.getresponse()
            answer = json.load(reply)
        if reply.status != HTTPStatus.OK:
            raise ControlError(reply.status, answer["message"])
        return answer


def _seconds(time: float | timedelta | None) -> float | None:
    return time.total_seconds() if isinstance(time, timedelta) else time


def _region_route(name: str) -> str:
    return f"regions/{quote(name, safe='')}"


def _snapshot_route(name: str) -> str:
    return f"snapshots/{quote(name, safe='')}"
