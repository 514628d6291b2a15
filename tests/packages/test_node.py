"""The npm package, installed from a clone."""

import pytest
from support import follow, needs

pytestmark = [needs("node", "npm"), pytest.mark.usefixtures("reader"), pytest.mark.timeout(600)]


def test_the_first_test_of_the_manual(tmp_path, monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--test-reporter=tap")
    assert "# pass 1\n" in follow("testing.md", "JavaScript", tmp_path)
