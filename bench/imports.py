"""Times `skerry import` into a new data folder, up to its exit, by when all is on disk."""

import os
import random
import re
import statistics
import subprocess
import tarfile
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from scene import CONTROL, add_file
from server import Skerry

RUNS = 3
POLL_S = 0.005
ASSET_BYTES = 1 << 20


@dataclass(frozen=True)
class ImportWorkload:
    prims: int = 0
    assets: int = 0


IMPORT_WORKLOADS = {
    "import-15k": ImportWorkload(prims=15_000),
    "import-20mib": ImportWorkload(assets=20),
    "import-200mib": ImportWorkload(assets=200),
}


def write_assets(path: Path, count: int) -> Path:
    dice = random.Random(1)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        add_file(archive, "archive.xml", CONTROL.encode())
        add_file(archive, "settings/Bench.xml", b"<RegionSettings/>")
        for number in range(count):
            name = f"assets/{uuid.UUID(int=number + 1)}_texture.jp2"
            add_file(archive, name, dice.randbytes(ASSET_BYTES))
    return path


def peak_kib(pid: int) -> int:
    """wait4() would give at least this script's own size. 0 once the process has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0


def run_once(skerry: Skerry, archive: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=skerry.cache) as data:
        started = time.monotonic()
        child = subprocess.Popen([skerry.binary, "import", "--data", data, archive],
                                 stdout=subprocess.DEVNULL)
        peak = 0
        while latest := peak_kib(child.pid):
            peak = latest
            time.sleep(POLL_S)
        _, status, usage = os.wait4(child.pid, 0)
        elapsed_s = time.monotonic() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"The import ended with status {child.returncode}")
    return {"import_s": elapsed_s, "import_cpu_s": usage.ru_utime + usage.ru_stime,
            "import_peak_mb": peak * 1024 / 1e6}


def measure_import(workload: ImportWorkload, skerry: Skerry) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=skerry.cache) as scratch:
        archive = (skerry.scene(workload.prims) if workload.prims else
                   write_assets(Path(scratch, "assets.oar"), workload.assets))
        runs = [run_once(skerry, archive) for _ in range(RUNS)]
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}
