"""Runs the shell and Python examples of the README and the guides, each page from top to bottom."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import cosmolite
import pytest
from examples import blocks_of
from support import ROOT, needs, output_of

# The index says which pages are for newcomers. The reference has tests of its own.
INDEX = (ROOT / "docs/README.md").read_text(encoding="utf-8").split("\n## Reference\n")[0]
LISTED = {(ROOT / "docs" / name).resolve() for name in re.findall(r"^\| \[.*?\]\(([^)#]+)", INDEX, re.MULTILINE)}
FILES = {ROOT / "README.md", *ROOT.glob("packages/*/README.md"), *LISTED}
PAGES = {file.relative_to(ROOT).as_posix(): blocks_of(file.read_text(encoding="utf-8")) for file in sorted(FILES)}
EXAMPLES = [(page, block) for page, blocks in PAGES.items() for block in blocks if block.language in ("sh", "python")]

# What a page takes its reader to have already.
GIVEN = {
    "docs/testing.md": """
        cosmolite create shop/orders
        echo '[{"id": "1"}]' > orders.json
    """,
    "certs/README.md": f"ln -s {shlex.quote(str(ROOT / 'certs'))} certs",
}
TOOLS = {"certs/README.md": ["keytool"]}
READERS_TEST = """
import os, urllib.request

def test_it_has_an_emulator():
    url = os.environ["COSMOS_ENDPOINT"].replace("https:", "http:") + "_cosmolite/health"
    assert b"ready" in urllib.request.urlopen(url).read()
"""


class Reader:
    """Someone with an emulator running, and with a folder whose tests pytest would find."""

    def __init__(self, folder, monkeypatch, cleanup):
        self.folder, self.monkeypatch, self.cleanup = folder, monkeypatch, cleanup
        (folder / "test_app.py").write_text(READERS_TEST)
        self.serve()

    def serve(self, *flags):
        emulator = self.cleanup.enter_context(cosmolite.start(*flags))
        self.port = emulator.endpoint.strip("/").rpartition(":")[2]
        self.monkeypatch.setenv("COSMOLITE_PORT", self.port)
        self.names = {"endpoint": emulator.endpoint, "key": emulator.key}

    def shell(self, script):
        """Returns what the terminal would show."""
        if re.fullmatch(r"cosmolite( +(--|#).*)?\n", script):
            return self.serve(*shlex.split(script, comments=True)[1:])
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0, script + done.stdout.decode()
        return done.stdout.decode()

    def python(self, code):
        if "\ndef test_" in code:
            (self.folder / "example.py").write_text(code, encoding="utf-8")
            assert "1 passed" in output_of("pytest", "--strict-markers", "example.py")
        else:
            exec(code.replace("localhost:8081", f"localhost:{self.port}"), self.names)


@pytest.fixture
def reader(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cosmolite").symlink_to(os.environ["COSMOLITE_BIN"])
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.path.dirname(sys.executable)}", prepend=os.pathsep)
    # These two stand in for installing the package.
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "packages/python"))
    monkeypatch.setenv("PYTEST_PLUGINS", "cosmolite.pytest_plugin")
    monkeypatch.setenv("no_proxy", "localhost")
    monkeypatch.chdir(tmp_path)
    with ExitStack() as cleanup:
        yield Reader(tmp_path, monkeypatch, cleanup)


def runnable_pages():
    pages = dict.fromkeys(page for page, block in EXAMPLES if not (block.reason or block.runner))
    return [pytest.param(page, marks=needs("bash", *TOOLS.get(page, []))) for page in pages]


@pytest.mark.parametrize("page", runnable_pages())
def test_the_examples_of_a_page(page, reader):
    reader.shell(GIVEN.get(page, ""))
    shown = None
    for block in PAGES[page]:
        if block.reason or block.runner:
            shown = None
        elif block.language == "sh":
            shown = reader.shell(block.code)
        elif block.language == "python":
            reader.python(block.code)
        elif block.prose.strip() == "That prints:":
            assert shown == block.code
        elif re.search(r"Save this as `[^`]+`:\s*$", block.prose):
            block.save(reader.folder)


def test_the_commands_in_the_table_of_the_readme(reader):
    table = (ROOT / "README.md").read_text(encoding="utf-8").split("| To | Run |\n|---|---|\n")[1].split("\n\n")[0]
    PAGES["docs/forecast.md"][0].save(reader.folder)
    reader.shell("cosmolite create shop/carts; cosmolite exec --cost-baseline costs.json --update-baseline -- true")
    for row in table.splitlines():
        command = re.fullmatch(r"\|.*\| `(.+)` \|", row)[1]
        # `eval` would hide the failure of the command whose output it reads.
        reader.shell(re.sub(r'^eval "(.*)"$', r'output=\1; eval "$output"', command))


@pytest.mark.parametrize(
    ("page", "block"), [pytest.param(page, block, id=page) for page, block in EXAMPLES if block.reason or block.runner]
)
def test_an_example_that_is_not_run_here(page, block):
    if block.reason:
        pytest.skip(f"{page}: `{block.code.splitlines()[0]}` is not run, as {block.reason}")
    assert os.path.basename(page) in (ROOT / block.runner).read_text(encoding="utf-8")


def test_no_example_hides_under_another_name_for_its_language():
    languages = {block.language for blocks in PAGES.values() for block in blocks}
    assert not languages & {"", "bash", "shell", "console", "py", "python3"}


def quoted_in_troubleshooting(heading, subject):
    """The first text in the rows about that subject, without the parts that vary."""
    page = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    row = next(row for row in section.splitlines() if row.startswith(f"| {subject}"))
    return re.findall("`([^`]+)`", row.removeprefix(f"| {subject}"))[0]


def test_troubleshooting_quotes_the_refusal_of_a_wrong_key(reader):
    with pytest.raises(Exception, match=re.escape(quoted_in_troubleshooting("The key is wrong", "Python"))):
        reader.python("from azure.cosmos import CosmosClient\nCosmosClient(endpoint, 'AAAA')")
    quoted = quoted_in_troubleshooting("The key is wrong", "The `cosmolite` command")
    assert quoted in reader.shell("! cosmolite ls --key AAAA")
