"""Asset requests over HTTP: wrk against Skerry, then against nginx with the same files."""

import hashlib
import itertools
import random
import re
import shutil
import subprocess
import tarfile
import tempfile
import time
import urllib.request
import uuid
import xmlrpc.client
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

from scene import add_file
from server import FIRST_NAME, HOST, LAST_NAME, PASSWORD, START_LIMIT_S, Skerry, free_port
from server import is_healthy, scheduling

CONNECTIONS, DEPTH = 8, 5  # as a viewer has them
LARGEST_BYTES = 128 * 1024
WARM_UP_S = 1
NGINX = "/usr/sbin/nginx"

# One process, as Skerry has one HTTP thread.
NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off; sendfile on; keepalive_requests 1000000000; open_file_cache max=512;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{ listen {address}; root files; location = /healthz {{ return 200; }} }}
}}
"""


@dataclass(frozen=True)
class AssetWorkload:
    files: int
    byte_range: str = ""


ASSET_WORKLOADS = {
    "assets-headers": AssetWorkload(256, "bytes=0-599"),
    "assets-whole": AssetWorkload(256),
    "assets-uncached": AssetWorkload(4096),
}


def write_files(folder: Path, count: int) -> list[str]:
    """Writes each as a plain file, and all of them into assets.oar. Returns their ids."""
    dice = random.Random(1)
    ids = [str(uuid.UUID(int=dice.getrandbits(128))) for _ in range(count)]
    (folder / "files").mkdir()
    with tarfile.open(folder / "assets.oar", "w") as archive:
        add_file(archive, "archive.xml", b'<archive major_version="0" minor_version="8"/>')
        add_file(archive, "settings/bench.xml", b"<RegionSettings/>")  # it must describe a region
        for asset_id in ids:
            content = dice.randbytes(dice.randint(1024, LARGEST_BYTES))
            (folder / "files" / asset_id).write_bytes(content)
            add_file(archive, f"assets/{asset_id}_texture.jp2", content)
    return ids


def asset_capability(url: str) -> str:
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()
    login = cast(dict[str, str], xmlrpc.client.ServerProxy(url).login_to_simulator(
        {"first": FIRST_NAME, "last": f"{LAST_NAME}0", "passwd": f"$1${digest}"}))
    wanted = b"<llsd><array><string>ViewerAsset</string></array></llsd>"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(login["seed_capability"], wanted) as reply:
        return str(re.findall("<string>([^<]*)", reply.read().decode())[0])


@contextmanager
def running_nginx(folder: Path) -> Iterator[tuple[str, int]]:
    port = free_port()
    (folder / "nginx.conf").write_text(NGINX_CONFIG.format(address=f"{HOST}:{port}"))
    command = [NGINX, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]
    deadline = time.monotonic() + START_LIMIT_S
    with subprocess.Popen(command) as child:
        try:
            while not is_healthy(port):
                if child.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit("nginx did not start")
                time.sleep(0.01)
            yield f"http://{HOST}:{port}/", child.pid
        finally:
            child.terminate()


def batch_p99_us(histogram: dict[int, int], duration_us: int, requests: int) -> int:
    """wrk takes a batch for one slow request, and for each latency also counts that latency less
    every multiple of the time between requests. Those invented samples are taken out again."""
    interval_us = duration_us // (requests // CONNECTIONS)
    counts = {us: count - (histogram.get(us + interval_us, 0) if us > interval_us else 0)
              for us, count in sorted(histogram.items())}
    batches = sum(counts.values())
    if abs(batches - requests / DEPTH) > CONNECTIONS:
        raise SystemExit(f"wrk timed {batches} batches for {requests} requests")
    return next(us for us, below in zip(counts, itertools.accumulate(counts.values()))
                if below >= 0.99 * batches)


def apply_load(url: str, pid: int, paths: Path, workload: AssetWorkload,
               seconds: int) -> dict[str, float]:
    def wrk(duration_s: int) -> list[list[str]]:
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{duration_s}", "-s",
                   str(Path(__file__).with_suffix(".lua")), url, "--", str(paths), str(DEPTH),
                   *workload.byte_range.split()]
        output = subprocess.check_output(command, text=True)
        return [line.split("\t") for line in output.splitlines()]

    def cpu_ns() -> int:
        return sum(running_ns for running_ns, _ in scheduling(pid).values())

    wrk(WARM_UP_S)
    before_ns = cpu_ns()
    rows = wrk(seconds)
    duration_us, requests, size, failures = next(map(int, row[1:]) for row in rows
                                                 if row[0] == "totals")
    if failures:
        raise SystemExit(f"{failures} of {requests} requests to {url} failed")
    histogram = {int(row[1]): int(row[2]) for row in rows if row[0] == "latency"}
    return {
        "requests_per_s": requests * 1e6 / duration_us,
        "mb_per_s": size / duration_us,
        "batch_p99_ms": batch_p99_us(histogram, duration_us, requests) / 1000,
        "server_cpu_us_per_request": (cpu_ns() - before_ns) / 1000 / requests,
    }


def measure_assets(workload: AssetWorkload, skerry: Skerry, seconds: int) -> dict[str, float]:
    # They are not installed unasked, since Debian's nginx starts a public web server.
    if not (shutil.which("wrk") and shutil.which(NGINX)):
        print("  Skipped: install Debian's wrk and nginx-light")
        return {}
    with tempfile.TemporaryDirectory(dir=skerry.cache) as scratch:
        folder = Path(scratch).resolve()
        ids = write_files(folder, workload.files)
        data, paths, sheet = folder / "data", folder / "paths", folder / "accounts.csv"
        sheet.write_text(f"first,last,password\n{FIRST_NAME},{LAST_NAME}0,{PASSWORD}\n")
        skerry.command("user", "import", "--data", data, sheet)
        skerry.command("import", "--data", data, folder / "assets.oar")
        with skerry.running(data, CONNECTIONS) as server:
            prefix = f"{urlsplit(asset_capability(server.url)).path}/?texture_id="
            paths.write_text("".join(f"{prefix}{asset_id}\n" for asset_id in ids))
            ours = apply_load(server.url, server.pid, paths, workload, seconds)
        with running_nginx(folder) as (url, pid):
            paths.write_text("".join(f"/{asset_id}\n" for asset_id in ids))
            theirs = apply_load(url, pid, paths, workload, seconds)
    return {**ours, **{f"nginx_{name}": value for name, value in theirs.items()},
            "rate_over_nginx": ours["requests_per_s"] / theirs["requests_per_s"]}
