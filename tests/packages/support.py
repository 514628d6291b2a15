"""What the tests of this folder share."""

import re
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Any

import pytest
from examples import Block, blocks_of

ROOT = Path(__file__).resolve().parents[2]


def output_of(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return str(done.stdout)


def blocks_under(page: str, heading: str) -> list[Block]:
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return blocks_of(text.split(f"## {heading}\n")[1].split("\n##")[0])


def run_python_recipe(folder: Path, *runner: str | Path) -> None:
    blocks_under("testing.md", "Python")[0].save(folder)
    assert "1 passed" in output_of(*runner, "--strict-markers", "test_cart.py", cwd=folder)


def run_node_recipe(folder: Path) -> None:
    blocks_under("testing.md", "JavaScript")[0].save(folder)
    assert "# pass 1\n" in output_of("node", "--test", "--test-reporter", "tap", "cart.test.mjs", cwd=folder)


def needs(*tools: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(not all(map(shutil.which, tools)), reason=f"needs {' and '.join(tools)}")


def follow(page: str, heading: str, folder: Path) -> str:
    """Follows a section as a reader would: runs its commands, and saves each other block under the name before it."""
    output = ""
    for block in blocks_under(page, heading):
        if block.language == "sh":
            output += output_of("sh", "-ec", block.code, cwd=folder)
        else:
            block.save(folder)
    return output


def port_of(line: str) -> int:
    return int(re.findall(r"localhost:(\d+)", line)[0])


def assert_it_stops_with_its_parent(*command: str | Path) -> None:
    """The command starts an emulator, prints its endpoint, and waits."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout
        with socket.create_connection(("127.0.0.1", port_of(parent.stdout.readline())), timeout=30) as connection:
            connection.sendall(b"GET /_cosmolite/health HTTP/1.1\r\nhost: localhost\r\n\r\n")
            reply = connection.makefile("rb")
            assert b" 200 " in reply.readline()
            parent.kill()
            # The read ends only when the server closes this idle connection.
            assert b"ready" in reply.read()


def reachable_under_exec(other: str, *fetcher: str | Path) -> list[str]:
    """The fetcher prints "trusted" or "untrusted" for exec's own emulator, and then for the other one."""
    script = '"$@" "${COSMOS_ENDPOINT}_cosmolite/health" "${0}_cosmolite/health"'
    return output_of("cosmolite", "exec", "--", "sh", "-c", script, other, *fetcher).split()
