"""What idle regions cost: a server with many of them, against a server with one."""

import os
import secrets
import subprocess
import tempfile
from pathlib import Path

import database
from server import Skerry, place_of, watch_idle

REGION_WORKLOADS = {"regions-100": 100}
AGENTS = 100
ROW = 10  # regions lie side by side, so that each has neighbours


def new_world(scratch: Path) -> Path | str:
    """In the PostgreSQL of tools/with-postgres, if there is one."""
    url, schema = database.URL, f"bench_{secrets.token_hex(8)}"
    if not url:
        return scratch / "data"
    subprocess.run(["psql", "--quiet", url, "--command", f"CREATE SCHEMA {schema}"], check=True)
    return f"{url}&options=-csearch_path%3D{schema}"


def watch(skerry: Skerry, world: Path | str) -> dict[str, float]:
    with skerry.running(world, AGENTS) as server:
        process = Path(f"/proc/{server.pid}")
        return {**watch_idle(server), "threads": len(os.listdir(process / "task")),
                "descriptors": len(os.listdir(process / "fd"))}


def measure_regions(count: int, skerry: Skerry) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=skerry.cache) as scratch:
        world = new_world(Path(scratch))
        alone = watch(skerry, world)
        sheet = Path(scratch, "Regions.ini")
        sheet.write_text("".join(
            f"[Region {number}]\nLocation = {2000 + number % ROW},{2000 + number // ROW}\n"
            for number in range(2, count)))
        skerry.command("region", "add", "Region 1", "--at", "2001,2000", *place_of(world))
        skerry.command("region", "import", sheet, *place_of(world))
        fresh = watch(skerry, world)
        again = watch(skerry, world)
    return {
        **{f"one_{name}": alone[name] for name in ("server_mb", "threads", "descriptors")},
        **{f"fresh_{name}": fresh[name] for name in ("startup_s", "first_work_cpu_s", "server_mb")},
        **again,
        "region_mb": (max(fresh["server_mb"], again["server_mb"]) - alone["server_mb"])
        / (count - 1),
    }
