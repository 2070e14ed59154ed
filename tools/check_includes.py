#!/usr/bin/env python3
"""Checks that includes point one way, and prints each that does not.

A folder may include itself and whatever can be reached from it in USES. Public headers include only
each other, and only the library sees the library's internals.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

USES: dict[str, list[str]] = {
    "lib/io": ["lib/client"],
    "lib/client": ["lib/stream"],
    "lib/stream": ["lib/circuit"],
    "lib/circuit": ["lib/wire"],
    "lib/wire": ["lib/base"],
    "lib/base": [],
    "server/cli": ["server/admin"],
    "server/host": ["server/viewer", "server/login", "server/archive"],
    "server/viewer": ["server/region", "server/http"],
    "server/login": ["server/region", "server/http"],
    "server/archive": ["server/region"],
    "server/admin": ["server/host"],
    "server/region": ["server/grid", "server/formats", "server/picture"],
    "server/picture": ["server/world"],
    "server/formats": ["server/world"],
    "server/grid": ["server/db", "server/content"],
    "server/world": ["server/geometry"],
    "server/geometry": ["server/base"],
    "server/db": ["server/base"],
    "server/http": ["server/base"],
    "server/base": [],
    "server/content": [],
    "bench/load": [],
    "include/lludp": [],
}

# Public headers that bring sockets or threads, which the library's core must not.
IO_HEADERS = {"lludp/udp.h", "lludp/pool.h"}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def reachable(folder: str) -> set[str]:
    return {folder}.union(*(reachable(used) for used in USES[folder]))


def objection(folder: str, quoted: bool, header: str) -> str | None:
    tree = folder.split("/")[0]
    if header in IO_HEADERS and tree == "lib" and folder != "lib/io":
        return "only lib/io may use sockets and threads"
    if ".." in header:
        return "name it from the top of its tree"
    target = f"{tree}/{header.split('/')[0]}"
    if quoted and "/" not in header:
        return "name it with its folder"
    if (quoted or (tree != "include" and target in USES)) and target not in reachable(folder):
        return f"{folder} may include only {', '.join(sorted(reachable(folder)))}"
    return None


def violations(root: Path) -> Iterator[str]:
    for tree in sorted({folder.split("/")[0] for folder in USES}):
        for path in sorted((root / tree).rglob("*.[ch]")):
            name = path.relative_to(root)
            folder = "/".join(name.parts[:2])
            if folder not in USES:
                yield f"{name}: give {folder} its place in tools/check_includes.py"
                continue
            for number, line in enumerate(path.read_text().splitlines(), 1):
                found = INCLUDE.match(line)
                if found and (reason := objection(folder, found[1] == '"', found[2])):
                    yield f"{name}:{number}: {found[2]}: {reason}"


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    sys.exit("\n".join(violations(root)) or None)


if __name__ == "__main__":
    main()
