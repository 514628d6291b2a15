"""The manual's first test in Rust, under `cosmolite exec`."""

import os
import shutil

import pytest
from support import ROOT, blocks_under, needs, output_of

pytestmark = [needs("cargo"), pytest.mark.usefixtures("reader"), pytest.mark.timeout(1200)]


@pytest.mark.skipif("sys.platform != 'linux'", reason="Rust reads no variable here")
def test_the_code_of_the_first_test(tmp_path, monkeypatch):
    """It shares the build of the `rust` suite. test_cold_builds.py also follows the commands."""
    suite = ROOT / "tests/rust"
    for name in ["Cargo.toml", "Cargo.lock"]:
        shutil.copy(suite / name, tmp_path)
    monkeypatch.setenv("CARGO_TARGET_DIR", os.environ.get("CARGO_TARGET_DIR", str(suite / "target")))
    blocks_under("testing.md", "Rust")[0].save(tmp_path)
    assert "1 passed" in output_of("cosmolite", "exec", "--", "cargo", "test", "--locked", cwd=tmp_path)
