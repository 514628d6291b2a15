import os
import shutil

import cosmolite
import pytest
from support import ROOT, output_of


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    """Keeps the developer's own settings and certificate out of the test."""
    for name in list(os.environ):
        if name.startswith("COSMOLITE_") and name != "COSMOLITE_BIN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("COSMOLITE_CERT_DIR", str(tmp_path / "certificate"))


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A copy of the npm, Java, Go and .NET packages and of their tests, with nothing built."""
    copy = tmp_path_factory.mktemp("clone")
    built = shutil.ignore_patterns("target", "bin", "obj")
    for parent in ["packages", "tests/packages"]:
        for language in ["java", "go", "dotnet"]:
            shutil.copytree(ROOT / parent / language, copy / parent / language, ignore=built)
    shutil.copytree(ROOT / "packages/npm", copy / "packages/npm")
    return copy


@pytest.fixture
def reader(clone, monkeypatch, tmp_path_factory):
    """The shell of someone who has installed the command, and whose own emulator a test must not disturb."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "cosmolite").symlink_to(os.environ["COSMOLITE_BIN"])
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.delenv("COSMOLITE_BIN")
    monkeypatch.setenv("CLONE", str(clone))
    # A package that passed this on could start no emulator.
    monkeypatch.setenv("COSMOLITE_DATA_PATH", os.devnull)


@pytest.fixture
def own_certificate(monkeypatch, tmp_path):
    """OWN_CERTIFICATE names a file for --cert-path, with which the emulator has no PEM file to point to."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"]
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    (tmp_path / "own.pem").write_text(output_of("openssl", "req", "-x509", *key, *names))
    monkeypatch.setenv("OWN_CERTIFICATE", str(tmp_path / "own.pem"))


@pytest.fixture
def other(reader, monkeypatch, tmp_path):
    """It stands for any other service that a command calls, and has a certificate of its own."""
    monkeypatch.setenv("COSMOLITE_BIN", shutil.which("cosmolite"))
    with cosmolite.start("--cert-dir", tmp_path / "other") as emulator:
        yield emulator
