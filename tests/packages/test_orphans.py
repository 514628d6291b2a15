"""No emulator outlives the process that started it. Java, Go and .NET have this test in their own files."""

import os
import subprocess
import sys

import pytest
from support import ROOT, assert_it_stops_with_its_parent, port_of

NPM = ROOT / "packages/npm"
START_IN_NODE = f"require({str(NPM)!r}).start().then((it) => console.log(it.endpoint))"
PARENTS = {
    "python": [sys.executable, "-c", "import cosmolite; it = cosmolite.start(); print(it.endpoint); input()"],
    "node": ["node", "-e", f"{START_IN_NODE}; process.stdin.resume()"],
    "npx": ["node", NPM / "cli.js", "--port", "0"],
    "exec": [os.environ["COSMOLITE_BIN"], "exec", "sh", "-c", "echo $COSMOS_ENDPOINT; read line"],
}


@pytest.mark.parametrize("parent", PARENTS)
def test_it_stops_when_its_parent_is_killed(parent, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "packages/python"))
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    assert_it_stops_with_its_parent(*PARENTS[parent])


def test_an_emulator_that_nobody_stops_does_not_keep_node_running():
    done = subprocess.run(["node", "-e", START_IN_NODE], capture_output=True, text=True, timeout=30, check=True)
    assert port_of(done.stdout)
