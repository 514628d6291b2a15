"""The examples of docs/recipes.md, against the sources of the packages."""

import os
import sys

from support import ROOT, output_of, recipe, run_node_recipe, run_python_recipe


def test_pytest(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "packages/python"))
    run_python_recipe(tmp_path, sys.executable, "-m", "pytest", "-p", "cosmolite.pytest_plugin")


def test_the_lost_session_token_of_the_page_on_regions(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "packages/python"))
    run_python_recipe(tmp_path, sys.executable, "-m", "pytest", "-p", "cosmolite.pytest_plugin", page="regions.md")


def test_node(tmp_path):
    modules = tmp_path / "node_modules"
    modules.mkdir()
    (modules / "@azure").symlink_to(ROOT / "tests/node/node_modules/@azure")
    (modules / "cosmolite").symlink_to(ROOT / "packages/npm")
    run_node_recipe(tmp_path)


def test_shell(tmp_path, monkeypatch):
    (tmp_path / "cosmolite").symlink_to(os.environ["COSMOLITE_BIN"])
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "localhost")
    output = output_of("sh", "-c", recipe("sh"))
    assert '"ready"' in output
    assert output.endswith("2030-04-01T00:00:00Z (frozen)\n")
