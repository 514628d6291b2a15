"""The first tests of the manual whose commands compile for minutes, word for word."""

import pytest
from support import ROOT, follow

pytestmark = pytest.mark.usefixtures("reader")


def test_python(tmp_path, monkeypatch):
    monkeypatch.setenv("CLONE", str(ROOT))
    monkeypatch.setenv("MATURIN_PEP517_ARGS", "--profile dev")
    assert "1 passed" in follow("testing.md", "Python", tmp_path)


@pytest.mark.skipif("sys.platform != 'linux'", reason="Rust reads no variable here")
def test_rust(tmp_path):
    assert "1 passed" in follow("testing.md", "Rust", tmp_path)
