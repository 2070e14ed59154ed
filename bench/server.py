"""Prepares data folders, runs Skerry on them, and watches a server that has nothing to do."""

import hashlib
import http.client
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from scene import write_scene

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = {15_000: ROOT.parent / "shared/samples/made-15k.oar"}
HOST = "127.0.0.1"
FIRST_NAME, LAST_NAME, PASSWORD = "Load", "Client", "bench-password"
ACCOUNT_STEPS = (128, 256, 1024, 2048, 4096)
START_LIMIT_S = 60
SETTLING_S = 2
IDLE_S = 5
REST_S = 0.5


@dataclass
class Server:
    url: str
    pid: int
    startup_s: float | None = None
    first_work_cpu_s: float = 0


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def place_of(data: Path | str) -> list[str]:
    """The options that name a data folder, or a database by its URL."""
    return ["--data" if isinstance(data, Path) else "--database", str(data)]


def is_healthy(port: int) -> bool:
    connection = http.client.HTTPConnection(HOST, port, timeout=START_LIMIT_S)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == http.HTTPStatus.OK
    except OSError:
        return False
    finally:
        connection.close()


class Skerry:
    """Scenes and accounts are kept in `cache`, since hashing passwords is slow on purpose."""

    def __init__(self, binary: Path, cache: Path) -> None:
        self.binary = binary
        self.cache = cache
        cache.mkdir(parents=True, exist_ok=True)

    def command(self, *arguments: str | Path) -> None:
        subprocess.run([self.binary, *arguments], check=True, stdout=subprocess.DEVNULL)

    def scene(self, prims: int, solid: bool = False) -> Path:
        if not solid and prims in SAMPLES and SAMPLES[prims].exists():
            return SAMPLES[prims]
        path = self.cache / f"{'solid' if solid else 'scene'}-{prims}.oar"
        if not path.exists():
            write_scene(path, prims, solid)
        return path

    def accounts(self, at_least: int) -> Path:
        count = next(step for step in ACCOUNT_STEPS if step >= at_least)
        schema = hashlib.sha256((ROOT / "server/db/schema.c").read_bytes()).hexdigest()[:8]
        folder = self.cache / f"accounts-{count}-{schema}"
        if not folder.exists():
            print(f"Creating {count} accounts, once", flush=True)
            with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
                sheet, data = Path(scratch, "accounts.csv"), Path(scratch, "data")
                rows = (f"{FIRST_NAME},{LAST_NAME}{number},{PASSWORD}\n" for number in range(count))
                sheet.write_text("first,last,password\n" + "".join(rows))
                self.command("user", "import", "--data", data, sheet)
                data.rename(folder)
        return folder

    @contextmanager
    def serving(self, prims: int, agents: int, solid: bool = False,
                regions: dict[str, str] | None = None) -> Iterator[Server]:
        """Starts from a fresh copy every time, so that no run depends on an earlier one."""
        with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
            data = shutil.copytree(self.accounts(agents), Path(scratch, "data"))
            if prims:
                self.command("import", "--data", data, self.scene(prims, solid))
            for name, place in (regions or {}).items():
                self.command("region", "add", "--data", data, name, "--at", place)
            with self.running(data, agents) as server:
                yield server

    @contextmanager
    def running(self, data: Path | str, agents: int, region: str = "") -> Iterator[Server]:
        port, log_path = free_port(), self.cache / f"server{region}.log"
        arguments = [*place_of(data), "--listen", f"{HOST}:{port}", "--max-agents", str(agents)]
        arguments += ["--regions", region] if region else []
        started = time.monotonic()
        with log_path.open("w") as log:
            child = subprocess.Popen([self.binary, "serve", *arguments], stdout=log, stderr=log)
        with child:
            try:
                while not is_healthy(port):
                    if child.poll() is not None or time.monotonic() > started + START_LIMIT_S:
                        raise SystemExit(f"The server did not start; see {log_path}")
                    time.sleep(0.002)
                startup_s = time.monotonic() - started
                yield Server(f"http://{HOST}:{port}/", child.pid, startup_s, await_rest(child.pid))
            finally:
                child.terminate()
        if child.returncode != 0:
            raise SystemExit(f"The server ended with status {child.returncode}; see {log_path}")


def scheduling(pid: int) -> dict[str, tuple[int, int]]:
    """For each thread, the nanoseconds that it has run and how often it was given a processor."""
    threads = {}
    for thread in Path(f"/proc/{pid}/task").iterdir():
        try:
            running_ns, _, turns = (thread / "schedstat").read_text().split()
        except OSError:
            continue  # it has just ended
        threads[thread.name] = (int(running_ns), int(turns))
    return threads


def await_rest(pid: int) -> float:
    """Lets a new server finish drawing its map, and gives all the CPU time that it has used."""
    before: dict[str, tuple[int, int]] = {}
    after = scheduling(pid)
    deadline = time.monotonic() + START_LIMIT_S
    while before != after and time.monotonic() < deadline:
        time.sleep(REST_S)
        before, after = after, scheduling(pid)
    return sum(running_ns for running_ns, _ in after.values()) / 1e9


def watch_idle(server: Server) -> dict[str, float]:
    time.sleep(SETTLING_S)
    before = scheduling(server.pid)
    time.sleep(IDLE_S)
    after = scheduling(server.pid)
    running_ns, turns = (
        sum(now[field] - before.get(thread, (0, 0))[field] for thread, now in after.items())
        for field in (0, 1))
    resident_kib = Path(f"/proc/{server.pid}/status").read_text().split("VmRSS:")[1].split()[0]
    results = {
        "server_mb": int(resident_kib) * 1024 / 1e6,
        "server_cpu_percent": running_ns / 1e7 / IDLE_S,
        "wakeups_per_s": turns / IDLE_S,
    }
    if server.startup_s is None:
        return results
    return {"startup_s": server.startup_s, "first_work_cpu_s": server.first_work_cpu_s, **results}
