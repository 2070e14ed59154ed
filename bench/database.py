"""What a workload costs the PostgreSQL of tools/with-postgres."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from server import scheduling

URL = os.environ.get("SKERRY_TEST_POSTGRES")


class Usage(NamedTuple):
    transactions: int  # that wrote
    running_ns: int


def ask(sql: str) -> list[int]:
    command = ["psql", "--no-psqlrc", "--no-align", "--tuples-only", URL or "", "--command", sql]
    return [int(word) for word in subprocess.check_output(command, text=True).split()]


def usage() -> Usage:
    """So far, of the connections that are open now."""
    if not URL:
        return Usage(0, 0)
    processes = ask("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
    return Usage(ask("SELECT pg_snapshot_xmax(pg_current_snapshot())")[0],
                 sum(running_ns for pid in processes if Path(f"/proc/{pid}").exists()
                     for running_ns, _ in scheduling(pid).values()))


def cost_since(before: Usage, count: float) -> dict[str, float]:
    """Of each of `count` deeds."""
    after = usage()
    return {"database_commits_each": (after.transactions - before.transactions) / count,
            "database_cpu_ms_each": (after.running_ns - before.running_ns) / 1e6 / count,
            } if URL else {}
