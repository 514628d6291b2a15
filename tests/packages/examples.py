"""Reads the code blocks of a page of the manual.

A comment on the line before a shell or Python block keeps test_manual.py from running it:

    <!-- not run: REASON -->    The block is reported as skipped.
    <!-- run by PATH -->        That test runs it, since it needs more tools or more time.
"""

import re
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(
    r"(?P<prose>.*?)(?:^<!-- (?:not run: (?P<reason>[^\n]+)|run by (?P<runner>\S+)) -->\n)?"
    r"^```(?P<language>\w*)\n(?P<code>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)


@dataclass
class Block:
    prose: str
    """The text between the block before and this one."""
    language: str
    code: str
    reason: str | None
    runner: str | None

    def save(self, folder: Path) -> None:
        """Saves it under the name that the prose ends with."""
        file = folder / re.findall("`([^`]+)`:", self.prose)[-1]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(self.code, encoding="utf-8")


def blocks_of(text: str) -> list[Block]:
    return [Block(**found.groupdict()) for found in BLOCK.finditer(text)]
