#!/usr/bin/env python3
"""Compares the results of a conformance run with known-failures.txt, or updates that list."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

LIST = Path(__file__).with_name("known-failures.txt")
RACY = Path(__file__).with_name("racy-tests.txt")
UNEXPLAINED = "give the reason"
# Azure's own charges have moved by this much over the years in which they were observed.
CHARGE_ERROR_PERCENT_MAX = 15
MEDIAN_ERROR_PERCENT_MAX = 2

Verdicts = Iterator[tuple[str, bool]]


def sdk_verdicts(text: str) -> Verdicts:
    # The suite skips a test when the server lacks a feature, so a skip is no pass.
    return ((test["id"], test["outcome"] == "passed") for test in json.loads(text)["tests"])


def query_verdicts(text: str) -> Verdicts:
    return ((case, word == "ok") for word, case in re.findall(r"^(ok|FAIL) +(\S+?)(?:: |$)", text, re.MULTILINE))


def charge_verdicts(text: str) -> Verdicts:
    for case, error in re.findall(r"^(\S+) +[\d.]+ +(?:[\d.]+ +([\d.]+)%$|failed)", text, re.MULTILINE):
        yield case, bool(error) and float(error) <= CHARGE_ERROR_PERCENT_MAX
    median = re.search(r"^median error ([\d.]+)%", text, re.MULTILINE)
    yield "median", median is not None and float(median[1]) < MEDIAN_ERROR_PERCENT_MAX


READERS: dict[str, Callable[[str], Verdicts]] = {
    "check-charges.txt": charge_verdicts,
    "check-queries.txt": query_verdicts,
    "live-answers.txt": query_verdicts,
    "python-sdk-suite.json": sdk_verdicts,
}


def racy_test(case: str) -> str | None:
    """The line of racy-tests.txt that names a case, whatever its parameters."""
    test = case.removeprefix("python-sdk-suite ").partition("[")[0]
    return test if test in RACY.read_text("utf-8").splitlines() else None


def read_verdicts(path: Path) -> dict[str, bool]:
    verdicts = {f"{path.stem} {case}": passed for case, passed in READERS[path.name](path.read_text("utf-8"))}
    return verdicts or sys.exit(f"{path} holds no result")


def read_results(folder: Path) -> dict[str, bool]:
    """Whether each case passed, by "suite case"."""
    results: dict[str, bool] = {}
    for path in sorted(path for name in READERS for path in folder.rglob(name)):
        verdicts = read_verdicts(path)
        if path.parent.name.startswith("attempt-") and path.parent.name != "attempt-1":
            # A filter also selects tests whose names are longer, so a retry may have run more than it was for.
            verdicts = {case: True for case, passed in verdicts.items() if passed and racy_test(case)}
        results |= verdicts
    return results or sys.exit(f"{folder} holds no results; run scripts/test conformance")


def read_list() -> tuple[list[str], dict[str, str]]:
    """The opening comment, and the reason for each case."""
    comments, reasons, reason = [], {}, UNEXPLAINED
    for line in LIST.read_text("utf-8").splitlines():
        if line.startswith("#"):
            comments.append(line)
        elif line.startswith("["):
            reason = line.strip()[1:-1]
        elif line.strip():
            reasons[line.strip()] = reason
    return comments, reasons


def write_list(lines: list[str], reasons: dict[str, str]) -> None:
    for reason in dict.fromkeys(reasons.values()):
        lines += ["", f"[{reason}]", *sorted(case for case in reasons if reasons[case] == reason)]
    LIST.write_text("\n".join(lines) + "\n", "utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that the run wrote: target/conformance")
    parser.add_argument("--update", action="store_true", help="drop the cases that pass and list those that fail")
    parser.add_argument("--match", default="", metavar="REGEX", help="with --update, list only these new failures")
    parser.add_argument("--reason", default=UNEXPLAINED, help="with --update, why the new failures fail")
    parser.add_argument("--to-retry", action="store_true", help="print a -k filter for the racy tests that failed")
    options = parser.parse_args()

    results = read_results(options.results)
    comments, reasons = read_list()
    suites = {case.split()[0] for case in results}
    stale = [case for case in reasons if case.split()[0] in suites and results.get(case, True)]
    new = [case for case, passed in results.items() if not passed and reasons.get(case, UNEXPLAINED) == UNEXPLAINED]
    if options.to_retry:
        print(" or ".join(sorted({test for case in new if (test := racy_test(case))})))
        return 0
    if options.update:
        kept = {case: reason for case, reason in reasons.items() if case not in stale}
        write_list(comments, kept | {case: options.reason for case in new if re.search(options.match, case)})
        return 0

    for case in new:
        print(f"fails, and {LIST.name} gives no reason: {case}")
    for case in stale:
        print(f"no longer fails, so take it off {LIST.name}: {case}")
    passed = sum(results.values())
    print(f"{passed} passed, {len(new) + len(stale)} failed, {len(results) - passed - len(new)} skipped")
    return int(bool(new or stale))


if __name__ == "__main__":
    sys.exit(main())
