"""Runs the generator on small schemas. The C tests cover what it makes of the real one."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GENERATOR = Path(__file__).resolve().parents[2] / "tools" / "generate"


class GenerateTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.header = self.folder / "include" / "lludp" / "messages.h"

    def generate(self, schema: str) -> subprocess.CompletedProcess[str]:
        (self.folder / "example.schema").write_text(schema, encoding="utf-8")
        return subprocess.run([sys.executable, "-B", GENERATOR, self.folder, self.folder],
                              capture_output=True, text=True, check=False)

    def test_names_are_snake_case_and_a_clash_takes_its_blocks_name(self) -> None:
        self.generate("UUIDNameRequest low 235 in\n First GroupID:uuid\n"
                      " RegionInfo4 GroupID:uuid\n OwnerIDs[] GroupID:u8\n")
        self.assertIn("""
typedef struct lludp_uuid_name_request {
    lludp_uuid group_id;
    lludp_uuid region_info4_group_id;
    const lludp_uuid_name_request_owner_ids *owner_ids;
    size_t owner_ids_count;
    /* May grow. */
}""", self.header.read_text(encoding="utf-8"))

    def test_an_unchanged_output_is_not_written_again(self) -> None:
        self.generate("Ping high 1 in\n")
        written_ns = self.header.stat().st_mtime_ns
        self.generate("# A comment on nothing.\n\nPing high 1 in\n")
        self.assertEqual(self.header.stat().st_mtime_ns, written_ns)

    def test_the_reason_for_not_serving_reaches_the_reference_and_the_server(self) -> None:
        self.generate("Ping high 1 in\n unserved Nobody\n unserved asks.\n\nPong high 2 in\n")
        reference = (self.folder / "messages.md").read_text(encoding="utf-8")
        self.assertIn("| [Ping](#ping) | Nobody asks. |\n\n", reference)
        listed = (self.folder / "server" / "unserved_messages.h").read_text(encoding="utf-8")
        self.assertTrue(listed.endswith("UNSERVED_MESSAGES \\\n    LLUDP_MESSAGE_PING,\n"))

    def test_a_mistake_is_named_with_its_place(self) -> None:
        mistakes = {
            "Ping high 255 in": "example.schema:1: '255' is not in 1..254",
            "Ping high 1 in\n unserved": "example.schema:2: 'unserved' gives a reason",
            "Ping high 1 udp": "example.schema:1: a throttle category goes with udp",
            "Ping high 1 in\n Data ID:u128": "example.schema:2: 'u128' is not a type",
            "Ping high 1 in\n ID:u8": "example.schema:2: the field ID comes before any block",
            "Ping high 1 in\n Data ID:u8,first": "'first' is not an option of a u8 field",
            "Ping high 1 in\n Size[with=Data] X:u8": "'Data' is not an earlier list of Ping",
            "Ping high 1 in\n\n Data ID:u8": "example.schema:3: an indented line belongs",
            "trusted high 1-3\nPing high 2 in": "Ping is trusted, so it cannot be 'in'",
        }
        for schema, complaint in mistakes.items():
            with self.subTest(schema):
                result = self.generate(schema)
                self.assertEqual(result.returncode, 1)
                self.assertIn(complaint, result.stderr)


if __name__ == "__main__":
    unittest.main()
