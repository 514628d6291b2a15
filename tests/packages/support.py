"""What the tests of this folder share."""

import re
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def output_of(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return str(done.stdout)


def recipe(language: str, page: str = "recipes.md") -> str:
    """The page's first example in that language."""
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return str(blocks[0])


def run_python_recipe(folder: Path, *pytest: str | Path, page: str = "recipes.md") -> None:
    (folder / "test_recipe.py").write_text(recipe("python", page))
    assert "1 passed" in output_of(*pytest, "--strict-markers", "test_recipe.py", cwd=folder)


def run_node_recipe(folder: Path) -> None:
    (folder / "recipe.test.mjs").write_text(recipe("js"))
    assert "# pass 1\n" in output_of("node", "--test", "--test-reporter", "tap", "recipe.test.mjs", cwd=folder)
