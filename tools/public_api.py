#!/usr/bin/env python3
"""Keeps lib/api.txt, the listing of liblludp's public API, and allows only additions to it.

The API is held against every listing that was ever committed under the same soname, so rewriting
the file excuses nothing. The headers are read as text, which relies on their regular style.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

LISTING = "lib/api.txt"
OPENING = "# The public API of liblludp. `make api` writes this file, and allows only additions.\n"
LIBRARY = "library"
GROWS = ", may grow"
CALLBACK = re.compile(r"\(\*\w*\)\([^()]*\)")
# What these stand for changes with the release or the language.
NAME_ONLY = {"LLUDP_VERSION", "LLUDP_BEGIN_API", "LLUDP_END_API"}

# (a header or LIBRARY, a declaration) -> its members, in order
Api = dict[tuple[str, str], list[str]]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def tidy(text: str) -> str:
    return re.sub(r"(?<=[(*]) ", "", " ".join(text.split()))


def statements(code: str) -> Iterator[str]:
    """Those at the top level. Of an inline function, only its signature."""
    start = depth = 0
    for found in re.finditer(r"[{};]", code):
        depth += {"{": 1, "}": -1, ";": 0}[found[0]]
        statement = code[start:found.start()].strip()
        is_inline = statement.startswith("static inline")
        if depth == 0 and (found[0] == ";" or is_inline):
            yield tidy(statement.partition("{")[0] if is_inline else statement)
            start = found.end()


def declarations(text: str) -> Iterator[tuple[str, list[str]]]:
    """An enum's constants come without their values."""
    text = re.sub(r"/\*.*?\*/|\\\n", " ", text.replace("/* May grow. */", GROWS), flags=re.DOTALL)
    for name, value in re.findall(r"^#define (\w+)([ (].*\S)", text, re.MULTILINE):
        yield f"macro {name}" + ("" if name in NAME_ONLY else f" = {tidy(value)}"), []
    for name in re.findall(r"^#include <(lludp/.*)>", text, re.MULTILINE):
        yield f"include {name}", []
    for statement in statements(re.sub(r"^(#.*|LLUDP_\w+_API)$", "", text, flags=re.MULTILINE)):
        compound = re.fullmatch(r"(?:typedef )?(enum|struct|union) [^{]*\{(.*)\} ?(\w*)", statement)
        if not compound:
            yield statement, []
        elif compound[1] == "enum":
            for constant in re.findall(r"(?:^|,) ?(\w+)", compound[2]):
                yield tidy(f"enum {compound[3]} {constant}"), []
        else:
            *members, ending = compound[2].split(";")
            yield f"{compound[1]} {compound[3]}{ending.strip()}", [tidy(each) for each in members]


def run_c(folders: list[Path], body: list[str]) -> list[int]:
    """Runs statements, after all the headers, and returns the numbers that they SHOW."""
    headers = [path.name for folder in folders for path in folder.glob("lludp/*.h")]
    with tempfile.TemporaryDirectory() as scratch:
        source, program = Path(scratch, "api.c"), Path(scratch, "api")
        source.write_text("\n".join([
            *(f"#include <lludp/{header}>" for header in headers), "#include <stdio.h>",
            '#define SHOW(number) printf("%lld\\n", (long long)(number))',
            "int main(void) {", *body, "}"]))
        output_of(os.environ.get("CC", "cc"), *(f"-I{each}" for each in folders), source,
                  "-o", program)
        return [int(line) for line in output_of(program).split()]


def read_api(folders: list[Path], library: Path) -> Api:
    soname = output_of("readelf", "--dynamic", library).split("(SONAME)")[1]
    api: Api = {(LIBRARY, "soname " + re.split(r"[][]", soname)[1]): []}
    symbols = output_of("nm", "--dynamic", "--defined-only", "--format=posix", library)
    for symbol in sorted(re.findall(r"^[^_\s]\S*", symbols, re.MULTILINE)):
        api[LIBRARY, f"symbol {symbol}"] = []

    paths = sorted((path for each in folders for path in each.glob("lludp/*.h")),
                   key=lambda path: path.name)
    found = [(path.name, *each) for path in paths for each in declarations(path.read_text("utf-8"))]
    constants = [line.split()[-1] for _, line, _ in found if line.startswith("enum ")]
    values = iter(run_c(folders, [f"SHOW({constant});" for constant in constants]))
    for header, line, members in found:
        api[header, f"{line} = {next(values)}" if line.startswith("enum ") else line] = members
    return api


def format_listing(api: Api) -> str:
    lines, current = [], ""
    for (place, line), members in api.items():
        if place != current:
            lines += ["", f"[{place}]"]
            current = place
        lines += [line, *(f"    {member}" for member in members)]
    return OPENING + "\n".join(lines) + "\n"


def parse_listing(text: str) -> Api:
    api: Api = {}
    place = ""
    members: list[str] = []
    for line in text.splitlines():
        if line.startswith("["):
            place = line.strip("[]")
        elif line.startswith(" "):
            members.append(line.strip())
        elif line and not line.startswith("#"):
            members = api[place, line] = []
    return api


def promises(root: Path) -> Iterator[str]:
    """The listing as it is, and as each commit left it."""
    if (root / LISTING).exists():
        yield (root / LISTING).read_text("utf-8")
    if not (root / ".git").exists():
        print(f"{root} has no Git history, so only {LISTING} is compared")
        return
    for commit in output_of("git", "-C", root, "log", "--full-history", "--diff-filter=AM",
                            "--format=%H", "--", LISTING).split():
        yield output_of("git", "-C", root, "show", f"{commit}:{LISTING}")


def breaches(old: Api, new: Api, folders: list[Path]) -> Iterator[str]:
    for (place, line), members in old.items():
        now = new.get((place, line))
        if now is None:
            yield f"{place}: removed or changed: {line}"
        elif now[:len(members)] != members:
            yield f"{place}: members removed, changed or reordered: {line}"
        elif now != members and not line.endswith(GROWS):
            yield f"{place}: cannot grow: {line}"
        elif now != members and starts_in_padding(members, now[len(members)], folders):
            yield (f"{place}: {line}: '{now[len(members)]}' begins in what was padding, which old "
                   "programs leave unset; give it __attribute__((aligned(8)))")


def starts_in_padding(members: list[str], added: str, folders: list[Path]) -> bool:
    old = "".join(f"{member};" for member in members)
    name = re.findall(r"\(\*(\w+)\)|(\w+)(?:\[.*\])?(?: __attribute__.*)?(?:,|$)", added)[0]
    return run_c(folders, [
        f"struct old {{{old}}}; struct grown {{{old} {added};}};",
        f"SHOW(offsetof(struct grown, {''.join(name)}) < sizeof(struct old));"]) == [1]


def flaws(api: Api) -> Iterator[str]:
    """What would keep a struct from growing, or a program from linking."""
    growing = {line.split()[1].rstrip(",") for _, line in api if line.endswith(GROWS)}
    exported = {line.split()[1] for _, line in api if line.startswith("symbol ")}
    declared = set()

    def copies(text: str) -> bool:
        return bool(growing.intersection(re.findall(r"\w+", CALLBACK.sub("", text))))

    for (place, line), members in api.items():
        for member in filter(copies, members):
            yield f"{place}: {line}: '{member}' holds a struct that may grow"
        function = re.fullmatch(r"(?!static |typedef |macro )([^(]*?)(\w+)\((.*)\)", line)
        if function:
            result, name, parameters = function.groups()
            declared.add(name)
            if not name.endswith("_sized") and copies(parameters + " " + (
                    "" if "*" in result else result)):
                yield f"{place}: {name} copies a struct that may grow, so it needs the size"
    for name in sorted(declared ^ exported):
        yield f"{name} is " + ("not exported" if name in declared else "exported, but in no header")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("build", type=Path, help="a tree in which lludp_shared is built")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parent.parent)
    arguments = parser.parse_args()
    root, build = arguments.root, arguments.build
    folders = [root / "include", build / "generated/include"]
    api = read_api(folders, build / "lib/liblludp.so")

    problems = list(flaws(api))
    soname = next(iter(api))
    for old in map(parse_listing, set(promises(root))):
        if soname in old:
            problems += breaches(old, api, folders)
    if problems:
        sys.exit("\n".join([*sorted(set(problems)), "The public API takes only additions; see "
                            "'What stays compatible' in docs/embedding.md."]))

    listing, text = root / LISTING, format_listing(api)
    if arguments.action == "update":
        listing.write_text(text, "utf-8")
    elif not listing.exists() or listing.read_text("utf-8") != text:
        sys.exit(f"{LISTING} is out of date; run `make api`, and commit it.")


if __name__ == "__main__":
    main()
