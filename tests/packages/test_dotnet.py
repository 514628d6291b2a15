"""The .NET package, and .NET under `cosmolite exec`."""

import pytest
from support import assert_it_stops_with_its_parent, follow, needs, output_of, reachable_under_exec

pytestmark = [needs("dotnet"), pytest.mark.usefixtures("reader"), pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def program(clone):
    output_of("dotnet", "build", "--output", clone / "dotnet", cwd=clone / "tests/packages/dotnet")
    return ["dotnet", clone / "dotnet/Checks.dll"]


def test_the_first_test_of_the_manual(tmp_path):
    assert follow("testing.md", ".NET", tmp_path).endswith("Carts: 1, and an hour later 0\n")


@pytest.mark.parametrize("check", ["expiry", "snapshots", "faults", "budget", "regions", "start"])
@pytest.mark.usefixtures("own_certificate")
def test_the_controls(program, check, tmp_path):
    assert output_of(*program, check, cwd=tmp_path) == "passed\n"


def test_it_stops_when_its_parent_is_killed(program):
    assert_it_stops_with_its_parent(*program, "wait")


@pytest.mark.skipif("sys.platform != 'linux'", reason=".NET reads no variable here")
def test_exec_adds_to_the_roots(program, other, monkeypatch):
    assert reachable_under_exec(other.endpoint, *program, "fetch") == ["trusted", "untrusted"]
    monkeypatch.setenv("SSL_CERT_FILE", str(other.certificate_path))
    assert reachable_under_exec(other.endpoint, *program, "fetch") == ["trusted", "trusted"]
