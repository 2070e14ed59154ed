"""Runs the check of the public API on a small library in a repository of its own."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools" / "public_api.py"

HEADER = """\
#include <stddef.h>
#define LLUDP_LIMIT 10
typedef enum lludp_tide { LLUDP_EBB, LLUDP_FLOW } lludp_tide;
typedef struct lludp_point {
    float x;
    float y;
} lludp_point;
typedef struct lludp_config {
    long depth;
    char mark;
    /* May grow. */
} lludp_config;
int lludp_open_sized(const lludp_config *config, size_t size);
static inline int lludp_open(const lludp_config *config)
{
    return lludp_open_sized(config, sizeof *config);
}
"""


class ApiTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.listing = self.root / "lib/api.txt"
        self.listing.parent.mkdir()
        (self.root / "include/lludp").mkdir(parents=True)
        self.edit("", "")
        self.link("lludp_open_sized")
        self.git("init")
        self.git("commit", "--allow-empty", "--message", "Begin")
        self.assertEqual(self.complaint("update"), "")
        self.commit()

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org",
                        "-c", "commit.gpgsign=false", *arguments],
                       cwd=self.root, check=True, capture_output=True)

    def commit(self) -> None:
        self.git("add", "lib/api.txt")
        self.git("commit", "--message", "List the API")

    def edit(self, old: str, new: str) -> None:
        self.assertIn(old, HEADER)
        (self.root / "include/lludp/sea.h").write_text(HEADER.replace(old, new))

    def link(self, *functions: str, soname: str = "liblludp.so.0") -> None:
        subprocess.run(["cc", "-shared", f"-Wl,-soname,{soname}", "-xc", "-", "-o",
                        self.root / "lib/liblludp.so"], text=True, check=True,
                       input="".join(f"void {name}(void) {{}}" for name in functions))

    def complaint(self, action: str = "check") -> str:
        run = subprocess.run([sys.executable, "-B", TOOL, action, self.root, "--root", self.root],
                             capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode != 0, run.stderr != "")
        return run.stderr

    def test_whatever_would_break_a_program_is_refused(self) -> None:
        listed = self.listing.read_text()
        for old, new, complaint in [
            ("#define LLUDP_LIMIT 10\n", "", "removed or changed: macro LLUDP_LIMIT = 10"),
            ("LIMIT 10", "LIMIT 11", "removed or changed: macro LLUDP_LIMIT = 10"),
            ("LLUDP_EBB,", "LLUDP_EBB, LLUDP_SLACK,", "enum lludp_tide LLUDP_FLOW = 1"),
            ("size_t size", "int size", "removed or changed: int lludp_open_sized("),
            ("float x;\n    float y;", "float y;\n    float x;", "reordered: struct lludp_point"),
            ("    char mark;\n", "", "reordered: struct lludp_config"),
            ("float y;", "float y;\n    float z;", "cannot grow: struct lludp_point"),
            ("char mark;", "char mark;\n    char flag;", "'char flag' begins in what was padding"),
            ("int lludp_open_s", "struct pair { lludp_config one; };\nint lludp_open_s",
             "holds a struct that may grow"),
            ("int lludp_open_s", "lludp_config lludp_usual(void);\nint lludp_open_s",
             "lludp_usual copies a struct that may grow"),
        ]:
            with self.subTest(complaint):
                self.edit(old, new)
                self.assertIn(complaint, self.complaint("update"))
                self.assertEqual(self.listing.read_text(), listed)

    def test_the_symbols_are_those_of_the_headers(self) -> None:
        self.link("helper")
        complaint = self.complaint()
        self.assertIn("removed or changed: symbol lludp_open_sized", complaint)
        self.assertIn("helper is exported, but in no header", complaint)

    def test_an_addition_passes_once_it_is_listed(self) -> None:
        self.edit("char mark;", "char mark;\n    char flag __attribute__((aligned(8)));")
        self.assertIn("run `make api`", self.complaint())
        self.assertEqual(self.complaint("update"), "")
        self.assertEqual(self.complaint(), "")

    def test_rewriting_the_listing_excuses_nothing_but_a_new_soname_does(self) -> None:
        self.edit("LIMIT 10", "LIMIT 11")
        self.listing.write_text(self.listing.read_text().replace("LIMIT = 10", "LIMIT = 11"))
        self.commit()
        self.assertIn("macro LLUDP_LIMIT = 10", self.complaint())
        self.listing.unlink()
        self.commit()
        self.assertIn("macro LLUDP_LIMIT = 10", self.complaint("update"))
        self.link("lludp_open_sized", soname="liblludp.so.1")
        self.assertEqual(self.complaint("update"), "")
