"""certs/trust.sh under a temporary root, with stand-ins for the commands that refresh a store."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "certs/trust.sh"
PEM = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
P11_KIT = '[p11-kit-object-v1]\nlabel: "Cosmolite"\ntrusted: true\ncertificate-category: authority\n'

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems have no store under a root")


@pytest.mark.parametrize(
    ("store", "refresh", "suffix", "content"),
    [
        ("usr/local/share/ca-certificates", "update-ca-certificates", ".crt", PEM),
        ("etc/pki/ca-trust/source", "update-ca-trust", ".p11-kit", P11_KIT + PEM),
        ("etc/pki/trust", "update-ca-certificates", ".p11-kit", P11_KIT + PEM),
        ("etc/ca-certificates/trust-source", "update-ca-trust", ".p11-kit", P11_KIT + PEM),
    ],
)
def test_the_certificate_is_added_in_the_form_of_each_store_and_removed(tmp_path, store, refresh, suffix, content):
    (tmp_path / store).mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    for command in ["update-ca-certificates", "update-ca-trust"]:
        (tmp_path / "bin" / command).write_text(f"#!/bin/sh\necho {command}\n")
        (tmp_path / "bin" / command).chmod(0o755)
    (tmp_path / "saved.pem").write_text(f"\ufeff{PEM}", encoding="utf-8", newline="\r\n")
    variables = {"DESTDIR": str(tmp_path), "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}

    def run(*flags):
        assert (
            subprocess.check_output([SCRIPT, *flags, tmp_path / "saved.pem"], env=variables, text=True)
            == f"{refresh}\n"
        )
        return [(file.suffix, file.read_bytes().decode()) for file in (tmp_path / store).iterdir()]

    assert run() == [(suffix, content)]
    assert run("--remove") == []
