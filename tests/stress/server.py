"""The real binary under a cap on memory, and the requests that several tests send it."""

import json
import os
import re
import resource
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from clients import Http1, Request

MIB = 1 << 20
# Beyond this it dies, and not the machine. Stacks count in full, though little of them is touched.
RESERVED_BYTES_MAX = 8192 * MIB

CONTAINERS = "dbs/d/colls"
CONTAINER = f"{CONTAINERS}/c"
ITEMS = f"{CONTAINER}/docs"
READ = Request("GET", f"{ITEMS}/a")
QUERY = {"x-ms-documentdb-isquery": "true", "content-type": "application/query+json"}
BATCH = {"x-ms-cosmos-is-batch-request": "true", "x-ms-cosmos-batch-atomic": "true"}


def definition(name: str, **settings: Any) -> dict[str, Any]:
    return {"id": name, "partitionKey": {"paths": ["/pk"]}, **settings}


def query(sql: str, container: str = CONTAINER, key: str = "p") -> Request:
    return Request("POST", f"{container}/docs", {"query": sql}, key, QUERY)


def batch(items: list[dict[str, Any]], container: str = CONTAINER) -> Request:
    operations = [{"operationType": "Create", "resourceBody": item} for item in items]
    return Request("POST", f"{container}/docs", operations, items[0]["pk"], BATCH)


class Server:
    """Starts with the container d/c, and in it the item `a` under the key `p`."""

    def __init__(self, cleanup: ExitStack, folder: Path, *flags: str | Path) -> None:
        command = [os.environ["COSMOLITE_BIN"], "--port", "0", "--banner", "json", "--cert-dir", str(folder), *flags]
        self.process = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, env={}))
        cleanup.callback(self.process.kill)
        resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (RESERVED_BYTES_MAX, RESERVED_BYTES_MAX))
        banner = json.loads(next(iter(self.process.stdout or ())))
        self._address = ("127.0.0.1", urlsplit(banner["endpoint"]).port)
        self._trust = ssl.create_default_context(cadata=banner["certificate"])
        self._cleanup = cleanup
        self.client = Http1(self.connect())
        self.client.expect(201, Request("POST", "dbs", {"id": "d"}))
        self.client.expect(201, Request("POST", CONTAINERS, definition("c")))
        self.client.expect(201, Request("POST", ITEMS, {"id": "a", "pk": "p"}))

    def connect(self, *, tls: bool = False) -> socket.socket:
        stream = socket.create_connection(self._address)
        if tls:
            stream = self._trust.wrap_socket(stream, server_hostname="localhost")
        return self._cleanup.enter_context(stream)

    def store(self, feed: str, name: str, body: str, container: str = CONTAINER) -> None:
        """Creates a script."""
        self.client.expect(201, Request("POST", f"{container}/{feed}", {"id": name, "body": body}))

    def assert_it_serves(self) -> None:
        """Ordinary requests on a new connection: some that run at once, and some that need a thread."""
        client = Http1(self.connect(tls=True))
        client.expect(200, READ)
        client.expect(201, Request("POST", CONTAINERS, definition("ordinary")))
        client.expect(201, Request("POST", f"{CONTAINERS}/ordinary/docs", {"id": "a", "pk": "p"}))
        client.expect(204, Request("DELETE", f"{CONTAINERS}/ordinary"))
        client.expect(200, Request("GET", "_cosmolite/stats"))

    def cpu_seconds(self) -> float:
        """Unlike the time on the wall, this does not depend on what else the machine is doing."""
        process_clock = (~self.process.pid << 3) | 2
        return time.clock_gettime(process_clock)

    def heap_mib(self) -> float:
        return self._status("RssAnon") / 1024

    def peak_mib(self) -> float:
        return self._status("VmHWM") / 1024

    def _status(self, name: str) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{name}:\s+(\d+)", status)[0])
