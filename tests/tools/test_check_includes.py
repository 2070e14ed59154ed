import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools/check_includes.py"


def check(file: str, included: str) -> "subprocess.CompletedProcess[str]":
    with tempfile.TemporaryDirectory() as root:
        path = Path(root, file)
        path.parent.mkdir(parents=True)
        path.write_text(f"#include <stdio.h>\n#include {included}\n")
        return subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True)


class IncludeDirection(unittest.TestCase):
    def assert_refused(self, file: str, included: str) -> None:
        result = check(file, included)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"{file}:2: {included[1:-1]}", result.stderr)

    def test_includes_may_skip_layers_downwards(self) -> None:
        self.assertEqual(check("lib/client/a.c", '"wire/b.h"').returncode, 0)
        self.assertEqual(check("server/cli/a.c", '"base/b.h"').returncode, 0)
        self.assertEqual(check("server/grid/a.c", "<lludp/pool.h>").returncode, 0)

    def test_an_upward_include_fails_in_any_spelling(self) -> None:
        for included in ('"client/b.h"', "<client/b.h>", '"wire/../client/b.h"'):
            self.assert_refused("lib/wire/a.c", included)

    def test_peers_do_not_include_each_other(self) -> None:
        self.assert_refused("server/login/a.h", '"viewer/b.h"')
        self.assert_refused("server/world/a.c", '"db/b.h"')

    def test_the_library_s_internals_stay_inside(self) -> None:
        self.assert_refused("server/viewer/a.c", '"wire/b.h"')
        self.assert_refused("include/lludp/a.h", '"wire/b.h"')

    def test_the_core_uses_no_sockets(self) -> None:
        self.assert_refused("lib/client/a.c", "<lludp/udp.h>")

    def test_a_folder_without_a_place_fails(self) -> None:
        self.assertIn("give server/new its place", check("server/new/a.c", "<math.h>").stderr)
