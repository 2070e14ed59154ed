"""The soak: viewers come and go while HTTP clients dawdle, and the server must not grow."""

import csv
import http.client
import itertools
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from server import HOST, Server, Skerry

CLIENTS = 200
LOSS_PERCENT = 5
MIN_SECONDS = 120  # the first quarter is for everyone to log in
REGIONS = {"Next": "1001,1000", "Far": "1100,1000"}  # as in load/resident.c
SAMPLE_PERIOD_S = 2
MEMORY_GROWTH, MEMORY_SLACK_MB, DESCRIPTOR_GROWTH = 1.05, 2, 1.10
EMPTYING_LIMIT_S = 120  # a viewer that has vanished is dropped after 60 s
DAWDLER_HOST = "127.0.0.2"
DAWDLERS_OF_A_KIND = 30
MUST_HAPPEN = ("logins", "logouts", "chat_lines", "prim_moves", "prim_deletions", "local_teleports",
               "region_changes", "child_circuits")
MUST_NOT_HAPPEN = ("failed_logins", "failed_teleports", "clients_dropped")
ERROR_LINE = re.compile(r"\S+Z error: |.*(runtime error:|Sanitizer)")

Figures = dict[str, float]

# What each kind sends at once, and then once a second. None of them ever reads.
DAWDLING = (
    (b"", b""),
    (b"GET /healthz HTTP/1.1\r\nX-Slow: ", b"a"),
    (b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 30000\r\n\r\n", b"a"),
    (b"GET /map-1-1000-1000-objects.jpg HTTP/1.1\r\nHost: a\r\n\r\n" * 200, b""),
)


class Sample(NamedTuple):
    time_s: float
    memory_mb: float
    descriptors: float
    threads: float
    agents: float
    prims: float


class Dawdler:
    """Connects again when it is thrown out, and also gives up by itself after a while."""

    def __init__(self, port: int, number: int) -> None:
        self.port = port
        self.opening, self.drip = DAWDLING[number % len(DAWDLING)]
        self.lifetime_s = 10 + number % 50
        self.link: socket.socket | None = None
        self.until = 0.0

    def step(self) -> None:
        try:
            if self.link and time.monotonic() < self.until:
                self.link.send(self.drip)
                return
            self.close()
            self.link = socket.create_connection((HOST, self.port), 5, (DAWDLER_HOST, 0))
            self.until = time.monotonic() + self.lifetime_s
            self.link.sendall(self.opening)
        except OSError:
            self.close()

    def close(self) -> None:
        if self.link:
            self.link.close()
        self.link = None


@contextmanager
def repeating(action: Callable[[], None], period_s: float) -> Iterator[None]:
    done = threading.Event()

    def run() -> None:
        while not done.wait(period_s):
            action()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def dawdling(port: int) -> Iterator[None]:
    dawdlers = [Dawdler(port, number) for number in range(DAWDLERS_OF_A_KIND * len(DAWDLING))]

    def step() -> None:
        for dawdler in dawdlers:
            dawdler.step()

    with repeating(step, 1):
        yield
    for dawdler in dawdlers:
        dawdler.close()


class Watcher:
    """Samples the server through its metrics."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.started = time.monotonic()
        self.samples: list[Sample] = []
        self.failures = 0

    def sample(self) -> None:
        connection = http.client.HTTPConnection(HOST, self.port, timeout=15)
        try:
            connection.request("GET", "/metrics")
            reply = connection.getresponse()
            text = reply.read().decode() if reply.status == http.HTTPStatus.OK else ""
        except (OSError, http.client.HTTPException):
            text = ""
        connection.close()
        if not text:
            self.failures += 1
            return

        def total(name: str) -> float:
            return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))

        self.samples.append(Sample(
            round(time.monotonic() - self.started, 1), total("process_resident_memory_bytes") / 1e6,
            total("process_open_fds"), total("process_threads"), total("skerry_region_agents"),
            total("skerry_region_prims")))

    def await_emptiness(self) -> None:
        deadline = time.monotonic() + EMPTYING_LIMIT_S
        while time.monotonic() < deadline and not self.is_as_at_first():
            time.sleep(SAMPLE_PERIOD_S)
            self.sample()

    def is_as_at_first(self) -> bool:
        last = self.samples[-1]
        return last.agents == 0 and last.descriptors <= self.samples[0].descriptors

    def level(self, field: str, start_s: float, end_s: float) -> float:
        """The lower quartile, since each password that is being hashed adds 19 MB for a moment."""
        values = [getattr(one, field) for one in self.samples if start_s <= one.time_s < end_s]
        return float(sorted(values)[len(values) // 4]) if values else 0


def summarise(watcher: Watcher, seconds: int) -> Figures:
    figures = {}
    for field in ("memory_mb", "descriptors", "threads", "agents", "prims"):
        figures[f"{field}_early"] = watcher.level(field, seconds / 4, seconds / 2)
        figures[f"{field}_late"] = watcher.level(field, seconds * 3 / 4, seconds)
        figures[f"{field}_after"] = getattr(watcher.samples[-1], field)
    return figures


def growth_faults(figures: Figures, watcher: Watcher, judges_memory: bool) -> Iterator[str]:
    early, late = figures["memory_mb_early"], figures["memory_mb_late"]
    if judges_memory and late > max(early * MEMORY_GROWTH, early + MEMORY_SLACK_MB):
        yield f"memory grew from {early:.1f} to {late:.1f} MB"
    early, late = figures["descriptors_early"], figures["descriptors_late"]
    if late > early * DESCRIPTOR_GROWTH:
        yield f"descriptors grew from {early:.0f} to {late:.0f}"
    most = max(sample.threads for sample in watcher.samples)
    if most > figures["threads_early"]:  # some are started when first needed
        yield f"threads grew from {figures['threads_early']:.0f} to {most:.0f}"
    if not watcher.is_as_at_first():
        yield f"it began with {watcher.samples[0]}, but everyone has left {watcher.samples[-1]}"
    if watcher.failures:
        yield f"{watcher.failures} scrapes failed"


def other_faults(figures: Figures, log: Path) -> Iterator[str]:
    yield from (f"there were no {name}" for name in MUST_HAPPEN if not figures[name])
    yield from (f"{name} is {figures[name]:.0f}" for name in MUST_NOT_HAPPEN if figures[name])
    with log.open(errors="replace") as lines:
        errors = filter(ERROR_LINE.match, lines)
        yield from (f"the log says: {line.strip()}" for line in itertools.islice(errors, 10))


def soak(skerry: Skerry, seconds: int,
         load: Callable[[Server, str], Figures]) -> tuple[Figures, list[str]]:
    """Gives the figures and the faults. `load` runs skerry-load with those arguments."""
    with skerry.serving(0, CLIENTS + 1, regions=REGIONS) as server:
        port = urlsplit(server.url).port or 0
        watcher = Watcher(port)
        watcher.sample()
        with dawdling(port), repeating(watcher.sample, SAMPLE_PERIOD_S):
            figures = load(server, f"soak --loss {LOSS_PERCENT} --seconds {seconds}")
        watcher.await_emptiness()
    with (skerry.cache / "soak.csv").open("w", newline="") as file:
        csv.writer(file).writerows([Sample._fields, *watcher.samples])
    figures.update(summarise(watcher, seconds))
    # AddressSanitizer holds freed memory back, and reports leaks itself at the exit.
    judges_memory = b"__asan_init" not in skerry.binary.read_bytes()
    return figures, [*growth_faults(figures, watcher, judges_memory),
                     *other_faults(figures, skerry.cache / "server.log")]
