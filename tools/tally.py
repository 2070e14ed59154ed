#!/usr/bin/env python3
"""Sums up JUnit files from CTest and Node: names what failed or was skipped, then counts.

CTest knows only programs, so single tests are read from their output. A test that ran in several
builds counts once, by its worst outcome. Failing or being skipped on PostgreSQL counts apart.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

OUTCOMES = ["passed", "skipped", "failed"]
WORDS = {"OK": "passed", "SKIPPED": "skipped", "FAILED": "failed", "ERROR": "failed",
         "FAIL": "failed"}
CMOCKA_LINE = re.compile(r"^\[ +(?P<word>OK|SKIPPED|FAILED) +\] (?P<name>\w+)$", re.MULTILINE)
UNITTEST_LINE = re.compile(r"^(?P<name>\w+) \(.*\) \.\.\. (?P<word>ok|skipped|FAIL|ERROR)",
                           re.MULTILINE)


def outcome_of(case: ElementTree.Element) -> str:
    # CTest calls a program that it could not find skipped.
    if case.find("failure") is not None or case.get("status") == "notrun":
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def outcomes_in(report: Path) -> Iterator[tuple[str, str]]:
    for case in ElementTree.parse(report).iter("testcase"):
        name, output = case.get("name", ""), case.findtext("system-out", "")
        inner = {f"{name}: {found['name']}": WORDS[found["word"].upper()]
                 for pattern in (CMOCKA_LINE, UNITTEST_LINE) for found in pattern.finditer(output)}
        yield from inner.items()
        # A program can also fail between its tests, by a crash or a leak.
        if not inner or (outcome_of(case) == "failed" and "failed" not in inner.values()):
            yield name, outcome_of(case)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="*")
    parser.add_argument("--failed", action="append", default=[], help="a further failure")
    arguments = parser.parse_args()

    tests = dict.fromkeys(arguments.failed, "failed")
    for report in arguments.reports:
        for name, outcome in outcomes_in(report):
            if report.name.startswith("postgres-") and outcome != "passed":
                name = f"on PostgreSQL: {name}"
            tests[name] = max(outcome, tests.get(name, outcome), key=OUTCOMES.index)
    named = {outcome: [name for name in tests if tests[name] == outcome] for outcome in OUTCOMES}
    for outcome in ("skipped", "failed"):
        for name in named[outcome]:
            print(f"{outcome}: {name}")
    print(", ".join(f"{len(named[each])} {each}" for each in ("passed", "failed", "skipped")))
    sys.exit(1 if named["failed"] or not named["passed"] else 0)


if __name__ == "__main__":
    main()
