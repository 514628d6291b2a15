"""The examples of docs/management.md, word for word."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "management.md").read_text(encoding="utf-8")


def example(language, words=""):
    [block] = (block for block in re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL) if words in block)
    return block


def test_from_bicep_to_a_test_with_keys_turned_off(bare_terminal):
    bare_terminal.write("main.bicep", example("bicep"))
    bare_terminal.write("test_carts.py", example("python"))
    assert "= 2 passed" in bare_terminal.run(example("sh", "pytest"))


def test_one_line_signs_in_the_azure_cli(planes, terminal):
    terminal.run(example("sh", "az group create"))
    assert planes.ttl() == 60
    assert not (terminal.home / ".azure" / "azureProfile.json").exists()
