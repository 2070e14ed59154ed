"""Servers for timing teleports between two regions that are far apart."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from regions import AGENTS, new_world
from server import FIRST_NAME, LAST_NAME, PASSWORD, Server, Skerry, place_of

# The region of each server; "" is all of them.
TELEPORT_WORKLOADS = {"teleport-within": [""], "teleport-between": ["Welcome", "Far"]}


@contextmanager
def travelling(regions: list[str], skerry: Skerry) -> Iterator[Server | None]:
    """Gives the server that runs Welcome, or None if the workload needs a PostgreSQL."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=skerry.cache)))
        world = new_world(scratch)
        if isinstance(world, Path) and len(regions) > 1:
            print("  Skipped: run it under tools/with-postgres")
            yield None
            return
        sheet = scratch / "accounts.csv"
        sheet.write_text(f"first,last,password\n{FIRST_NAME},{LAST_NAME}0,{PASSWORD}\n")
        skerry.command("user", "import", sheet, *place_of(world))
        skerry.command("region", "add", "Far", "--at", "1100,1000", *place_of(world))
        yield [stack.enter_context(skerry.running(world, AGENTS, each)) for each in regions][0]
