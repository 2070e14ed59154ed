#!/usr/bin/env python3
"""Writes the web page's files as the C table that server/admin/pages.h declares.

    tools/embed_files.py OUTPUT.c FILE...
"""

import sys
from collections.abc import Iterator
from pathlib import Path

BYTES_PER_LINE = 24


def lines(files: list[Path]) -> Iterator[str]:
    yield '#include "admin/pages.h"'
    for index, file in enumerate(files):
        content = file.read_bytes()
        yield f"static const uint8_t FILE_{index}[] = {{"
        for start in range(0, len(content), BYTES_PER_LINE):
            yield "".join(f"{byte}," for byte in content[start:start + BYTES_PER_LINE])
        yield "};"
    yield "const struct web_file WEB_FILES[] = {"
    for index, file in enumerate(files):
        yield f'{{"{file.name}", {{FILE_{index}, sizeof FILE_{index}}}}},'
    yield "{0}};"


def main() -> None:
    output, *files = map(Path, sys.argv[1:])
    output.write_text("".join(f"{line}\n" for line in lines(files)))


if __name__ == "__main__":
    main()
