"""How many logins a second one server answers, from the request to the region's admission."""

import hashlib
import tempfile
import time
import xmlrpc.client
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

import database
from regions import new_world
from server import FIRST_NAME, LAST_NAME, PASSWORD, Skerry, place_of, scheduling

LOGIN_WORKLOADS = {"login-rate": 100}
CALLERS = 8


def log_in(url: str, number: int) -> None:
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()
    reply = cast(dict[str, str], xmlrpc.client.ServerProxy(url).login_to_simulator(
        {"first": FIRST_NAME, "last": f"{LAST_NAME}{number}", "passwd": f"$1${digest}"}))
    if reply["login"] != "true":
        raise SystemExit(f"A login was refused: {reply['message']}")


def processor_s(pid: int) -> float:
    return sum(running_ns for running_ns, _ in scheduling(pid).values()) / 1e9


def measure_logins(count: int, skerry: Skerry) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=skerry.cache) as scratch:
        world, sheet = new_world(Path(scratch)), Path(scratch, "accounts.csv")
        rows = (f"{FIRST_NAME},{LAST_NAME}{number},{PASSWORD}\n" for number in range(count))
        sheet.write_text("first,last,password\n" + "".join(rows))
        skerry.command("user", "import", *place_of(world), sheet)
        with skerry.running(world, count) as server, ThreadPoolExecutor(CALLERS) as callers:
            usage = database.usage()
            started, used_s = time.monotonic(), processor_s(server.pid)
            list(callers.map(log_in, [server.url] * count, range(count)))
            return {"logins_per_s": count / (time.monotonic() - started),
                    "server_cpu_ms_per_login": 1000 * (processor_s(server.pid) - used_s) / count,
                    **database.cost_since(usage, count)}
