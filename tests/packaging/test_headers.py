"""Compiles the public headers and the guide as an embedder would. SKERRY_BUILD is a built tree."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = [ROOT / "include", Path(os.environ.get("SKERRY_BUILD", "build"), "generated/include")]
STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror",
          *(f"-I{folder}" for folder in FOLDERS)]
C11 = [os.environ.get("CC", "cc"), "-xc", "-std=c11"]


class HeadersTest(unittest.TestCase):
    def assert_compiles(self, command: list[str], source: str) -> None:
        run = subprocess.run([*command[:1], *STRICT, *command[1:], "-"], input=source,
                             capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)

    def assert_each_header_compiles(self, command: list[str]) -> None:
        names = [path.name for folder in FOLDERS for path in folder.glob("lludp/*.h")]
        self.assertIn("messages.h", names)
        for name in names:
            self.assert_compiles(command, f"#include <lludp/{name}>\n" * 2)

    def test_each_header_compiles_alone_as_c11(self) -> None:
        self.assert_each_header_compiles(C11)

    def test_each_header_compiles_alone_as_cpp11(self) -> None:
        self.assert_each_header_compiles(["c++", "-xc++", "-std=c++11"])

    def test_the_guide_compiles(self) -> None:
        guide = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
        blocks = re.findall(r"^```c\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
        self.assertGreater(len(blocks), 5)
        self.assert_compiles([*C11, "-Wno-unused-parameter"], "".join(blocks))

    def test_the_guide_names_only_functions_that_exist(self) -> None:
        guide = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
        headers = "".join(path.read_text(encoding="utf-8")
                          for folder in FOLDERS for path in folder.glob("lludp/*.h"))
        named = set(re.findall(r"`(lludp_\w+\()\)`", guide))
        self.assertGreater(len(named), 5)
        self.assertEqual([name for name in named if name not in headers], [])

    def test_the_lobby_is_under_300_lines(self) -> None:
        self.assertLess((ROOT / "examples/lobby.c").read_text(encoding="utf-8").count("\n"), 300)
