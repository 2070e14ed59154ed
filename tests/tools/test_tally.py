import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TALLY = Path(__file__).resolve().parents[2] / "tools/tally.py"


def program(output: str, extra: str = "") -> str:
    return f'<testcase name="p">{extra}<system-out>{output}</system-out></testcase>'


def tally(*cases: str) -> tuple[int, list[str]]:
    with tempfile.NamedTemporaryFile("w") as report:
        report.write(f"<testsuite>{''.join(cases)}</testsuite>")
        report.flush()
        result = subprocess.run([sys.executable, TALLY, report.name], capture_output=True,
                                text=True)
    return result.returncode, result.stdout.splitlines()


class Tally(unittest.TestCase):
    def test_skipped_tests_are_named_and_counted_once(self) -> None:
        output = ("[       OK ] a\n[  SKIPPED ] b\n[  SKIPPED ] 1 test(s), listed below:\n"
                  "[  SKIPPED ] b\n")
        self.assertEqual(tally(program(output)),
                         (0, ["skipped: p: b", "1 passed, 0 failed, 1 skipped"]))

    def test_a_leak_after_the_last_test_is_a_failure(self) -> None:
        self.assertEqual(tally(program("[       OK ] a\n", "<failure/>")),
                         (1, ["failed: p", "1 passed, 1 failed, 0 skipped"]))

    def test_a_failure_in_one_build_outweighs_a_pass_in_another(self) -> None:
        self.assertEqual(tally(program("[  FAILED  ] a", "<failure/>"), program("[       OK ] a")),
                         (1, ["failed: p: a", "0 passed, 1 failed, 0 skipped"]))

    def test_running_nothing_is_not_a_success(self) -> None:
        self.assertEqual(tally()[0], 1)
