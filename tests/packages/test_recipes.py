"""What the recipe for `cosmolite exec` shows."""

import os

from support import blocks_under, output_of


def test_shell(tmp_path, monkeypatch):
    (tmp_path / "cosmolite").symlink_to(os.environ["COSMOLITE_BIN"])
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "localhost")
    output = output_of("sh", "-c", blocks_under("recipes.md", "Any language: `cosmolite exec`")[0].code)
    assert '"ready"' in output
    assert output.endswith("2030-04-01T00:00:00Z (frozen)\n")
