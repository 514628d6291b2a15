"""The Go package, and Go under `cosmolite exec`."""

import pytest
from support import assert_it_stops_with_its_parent, follow, needs, output_of, reachable_under_exec

pytestmark = [needs("go"), pytest.mark.usefixtures("reader"), pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def probe(clone):
    output_of("go", "build", "-o", clone / "go-probe", "./probe", cwd=clone / "tests/packages/go")
    return clone / "go-probe"


def test_the_first_test_of_the_manual(tmp_path):
    assert "PASS\nok" in follow("testing.md", "Go", tmp_path)


@pytest.mark.usefixtures("own_certificate")
def test_the_controls(clone):
    assert "PASS\nok" in output_of("go", "test", cwd=clone / "tests/packages/go")


def test_it_stops_when_its_parent_is_killed(probe):
    assert_it_stops_with_its_parent(probe)


@pytest.mark.skipif("sys.platform != 'linux'", reason="Go reads no variable here")
def test_exec_adds_to_the_roots(probe, other, monkeypatch):
    assert reachable_under_exec(other.endpoint, probe) == ["trusted", "untrusted"]
    monkeypatch.setenv("SSL_CERT_FILE", str(other.certificate_path))
    assert reachable_under_exec(other.endpoint, probe) == ["trusted", "trusted"]
