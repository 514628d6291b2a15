"""A shell in a scratch home, with the clients and `cosmolite` on its PATH."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from cosmolite.process import find_binary

SUITE = Path(__file__).parent
AZ_VERSION = (SUITE / "az" / "requirements.txt").read_text(encoding="utf-8").strip().removeprefix("azure-cli==")
SIGN_IN = 'eval "$(cosmolite env)"'


class Terminal:
    def __init__(self, home: Path) -> None:
        self.home = home
        conda = Path(os.environ["CONDA_CLIENTS"])
        (home / "bin").mkdir()
        (home / "bin" / "cosmolite").symlink_to(find_binary().resolve())
        mirror = f"provider_installation {{\nfilesystem_mirror {{ path = {json.dumps(str(conda / 'plugins'))} }}\n}}\n"
        self.write(".terraformrc", mirror)
        folders = [home / "bin", SUITE / ".venv" / "bin", SUITE / "az" / ".venv" / "bin", conda / "bin", os.defpath]
        # The variables are built from nothing, so that no real login, proxy or cloud setting reaches a client.
        self.variables = {
            "PATH": os.pathsep.join(map(str, folders)),
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "COSMOS_DISABLE_IMDS": "1",
            "COSMOS_DISABLE_IMDS_ACCESS": "true",
            "AZURE_EXTENSION_USE_DYNAMIC_INSTALL": "no",
            "CHECKPOINT_DISABLE": "1",
            "CONDA_PREFIX": str(conda),
            "DOTNET_ROOT": str(conda / "lib" / "dotnet"),
            "DOTNET_CLI_TELEMETRY_OPTOUT": "true",
            # Bicep asks for .NET 8, and its package brings a later one.
            "DOTNET_ROLL_FORWARD": "Major",
        }

    def point_at(self, url: str, certificate: Path) -> None:
        """Lets the subcommands find an emulator that is not on the usual port."""
        self.variables |= {"COSMOLITE_PORT": url.rpartition(":")[2], "COSMOLITE_CERT_DIR": str(certificate.parent)}
        self.skip_version_check(Path(self.run(f'{SIGN_IN}; printf %s "$AZURE_CONFIG_DIR"')))

    @staticmethod
    def skip_version_check(az_folder: Path) -> None:
        """Without this record, the Azure CLI's first command asks the internet for the latest version."""
        versions = {name: {"local": AZ_VERSION} for name in ("azure-cli", "core")}
        (az_folder / "versionCheck.json").write_text(json.dumps({"versions": versions}), encoding="utf-8")

    def write(self, name: str, text: str) -> None:
        (self.home / name).write_text(text, encoding="utf-8")

    def copy(self, folder: str) -> None:
        shutil.copytree(SUITE / folder, self.home, dirs_exist_ok=True)

    def run(self, script: str, status: int = 0) -> str:
        """Returns the output, or the error output of a script that should fail."""
        command = ["bash", "-ec", script]
        done = subprocess.run(
            command, env=self.variables, cwd=self.home, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == status, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stderr if status else done.stdout

    def signed_in(self, script: str, status: int = 0) -> str:
        # A failure inside `eval` would go unnoticed, and leave the client pointed at Azure.
        return self.run(f'{SIGN_IN}\ntest -n "$ARM_METADATA_HOSTNAME"\n{script}', status)

    def az(self, arguments: str) -> Any:
        return json.loads(self.signed_in(f"az {arguments}") or "null")
