"""Makes liblludp's message structs, tables, functions and reference page from the schema."""

import argparse
import sys
from pathlib import Path

import api
import reference
import tables
import unserved
from parse import SchemaError, parse_folder

OUTPUTS = {
    "include/lludp/messages.h": api.header,
    "lib/client/bindings.c": api.bindings,
    "lib/wire/message_counts.h": tables.counts,
    "lib/wire/message_tables.c": tables.source,
    "messages.md": reference.page,
    "server/unserved_messages.h": unserved.header,
}


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so that nothing is compiled again for it."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="generate", description=__doc__)
    parser.add_argument("schema", type=Path, help="the folder of .schema files")
    parser.add_argument("output", type=Path, help="the folder to write into")
    arguments = parser.parse_args()
    try:
        schema = parse_folder(arguments.schema)
        for name, make in OUTPUTS.items():
            write_if_changed(arguments.output / name, make(schema))
    except (SchemaError, OSError) as error:
        sys.exit(f"generate: {error}")


if __name__ == "__main__":
    main()
