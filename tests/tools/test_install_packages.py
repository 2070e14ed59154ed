"""The script runs with a PATH that holds only stand-ins, so nothing is really installed."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools/install-packages"
LINTERS = ["clang-format", "clang-tidy", "flake8", "git", "mypy", "shellcheck"]


def install(programs: list[str], lists: str) -> "subprocess.CompletedProcess[str]":
    with tempfile.TemporaryDirectory() as folder:
        for real in ("bash", "cat", "env"):
            Path(folder, real).symlink_to(str(shutil.which(real)))
        for name in programs:
            Path(folder, name).write_text(f'#!/bin/sh\necho "ran {name} $*"\n')
            Path(folder, name).chmod(0o755)
        return subprocess.run([SCRIPT, *lists.split()], env={"PATH": folder}, capture_output=True,
                              text=True)


class InstallPackages(unittest.TestCase):
    def test_nothing_is_said_or_run_when_nothing_is_missing(self) -> None:
        result = install(["apt-get", "sudo", *LINTERS], "lint")
        self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_only_what_is_missing_is_named_and_installed(self) -> None:
        lines = install(["apt-get", "sudo", *LINTERS[:-2]], "lint").stdout.splitlines()
        self.assertEqual(lines[0], "Installing missing packages: mypy shellcheck")
        self.assertRegex(lines[-1], r"apt-get install( -\S+)* mypy shellcheck$")
        self.assertEqual(lines[-1].startswith("ran sudo"), os.geteuid() != 0)

    def test_without_apt_the_needs_are_listed(self) -> None:
        result = install(["node", "npm"], "test")
        self.assertEqual(result.returncode, 1)
        self.assertIn("libcmocka-dev", result.stderr)
        self.assertNotIn("nodejs", result.stderr)
