#!/usr/bin/env python3
"""Runs benchmarks, prints their figures and saves them as JSON.

Each workload gets a newly started Skerry, unless --url and --pid name a server that is already
running on loopback. That one needs the workload's number of prims, on flat land at 21 m, and
accounts named as --account plus 0, 1, 2 and so on, two more than the workload has clients.
"""

import argparse
import fnmatch
import json
import subprocess
from contextlib import nullcontext
from pathlib import Path

import database
import soak
from assets import ASSET_WORKLOADS, measure_assets
from imports import IMPORT_WORKLOADS, measure_import
from logins import LOGIN_WORKLOADS, measure_logins
from regions import REGION_WORKLOADS, measure_regions
from server import FIRST_NAME, LAST_NAME, PASSWORD, ROOT, Server, Skerry, watch_idle
from teleports import TELEPORT_WORKLOADS, travelling
from workloads import WORKLOADS, Results, Workload, comparisons

EXTRA_CLIENTS = 2  # one to fill the cache and one to stand by
NAMES = [*WORKLOADS, *ASSET_WORKLOADS, *IMPORT_WORKLOADS, *REGION_WORKLOADS, *LOGIN_WORKLOADS,
         *TELEPORT_WORKLOADS]
SOAK = "soak"


def matching(pattern: str) -> list[str]:
    return [SOAK] if pattern == SOAK else fnmatch.filter(NAMES, pattern)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", default=["*"], metavar="WORKLOAD",
        help=f"names or patterns, out of: {', '.join(NAMES)}; or {SOAK}, which no pattern matches")
    add("--build", type=Path, default=ROOT / "build", help="holds skerry and skerry-load")
    add("--output", type=Path, default=ROOT / "build/bench.json",
        help="figures of workloads that are not run again are kept")
    add("--against", type=Path, help="another run's JSON, to print beside this one")
    add("--load-options", default="", help="passed to skerry-load, such as '--seconds 5'")
    add("--asset-seconds", type=int, default=5, help="how long each server is asked for assets")
    add("--soak-seconds", type=int, default=180, help="how long the soak lasts")
    add("--server", type=Path, help="another skerry to soak, such as one with sanitizers")
    add("--url", help="the login address of a running server")
    add("--pid", type=int, help="its process")
    add("--account", default=f"{FIRST_NAME} {LAST_NAME}")
    add("--password", default=PASSWORD)
    add("--region", default="Welcome")
    arguments = parser.parse_args()
    if (arguments.url is None) != (arguments.pid is None):
        parser.error("--url and --pid go together")
    if arguments.soak_seconds < soak.MIN_SECONDS:
        parser.error(f"--soak-seconds must be at least {soak.MIN_SECONDS}")
    for pattern in arguments.workloads:
        if not matching(pattern):
            parser.error(f"no workload matches {pattern}; --help lists them")
    return arguments


def apply_load(workload: Workload, server: Server,
               arguments: argparse.Namespace) -> dict[str, float]:
    options = {"url": server.url, "pid": server.pid, "clients": workload.clients,
               "prims": workload.prims, "account": arguments.account,
               "password": arguments.password, "region": arguments.region}
    command = [arguments.build / "skerry-load", *workload.arguments.split(),
               *(f"--{name}={value}" for name, value in options.items()),
               *arguments.load_options.split()]
    load = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if load.returncode != 0:
        raise SystemExit(f"{load.stdout}The load client ended with status {load.returncode}")
    return {name: float(value) for name, value in map(str.split, load.stdout.splitlines())}


def measure_soak(arguments: argparse.Namespace) -> dict[str, float]:
    def load(server: Server, words: str) -> dict[str, float]:
        print(f"\n{SOAK}, for {arguments.soak_seconds} s against process {server.pid}", flush=True)
        return apply_load(Workload(0, soak.CLIENTS, words), server, arguments)

    skerry = Skerry(arguments.server or arguments.build / "skerry", arguments.build / "bench-data")
    figures, faults = soak.soak(skerry, arguments.soak_seconds, load)
    if faults:
        print_table(figures, {})
        raise SystemExit("\n  ".join([f"The soak failed; see {skerry.cache}", *faults]))
    return figures


def measure_teleports(start: Server, arguments: argparse.Namespace) -> dict[str, float]:
    usage = database.usage()
    figures = apply_load(Workload(0, 1, "teleports --seconds 10"), start, arguments)
    return {**figures, **database.cost_since(usage, figures["region_changes"])}


def measure(name: str, arguments: argparse.Namespace) -> dict[str, float]:
    if name == SOAK:
        return measure_soak(arguments)
    skerry = Skerry(arguments.build / "skerry", arguments.build / "bench-data")
    if name in ASSET_WORKLOADS:
        print(f"\n{name}, against a new Skerry and nginx", flush=True)
        return measure_assets(ASSET_WORKLOADS[name], skerry, arguments.asset_seconds)
    if name in IMPORT_WORKLOADS:
        print(f"\n{name}, the median of several runs", flush=True)
        return measure_import(IMPORT_WORKLOADS[name], skerry)
    if name in REGION_WORKLOADS:
        print(f"\n{name}, against new servers", flush=True)
        return measure_regions(REGION_WORKLOADS[name], skerry)
    if name in LOGIN_WORKLOADS:
        print(f"\n{name}, against a new server", flush=True)
        return measure_logins(LOGIN_WORKLOADS[name], skerry)
    if name in TELEPORT_WORKLOADS:
        print(f"\n{name}, against new servers", flush=True)
        with travelling(TELEPORT_WORKLOADS[name], skerry) as start:
            return measure_teleports(start, arguments) if start else {}
    workload = WORKLOADS[name]
    serving = nullcontext(Server(arguments.url, arguments.pid)) if arguments.url else (
        skerry.serving(workload.prims, workload.clients + EXTRA_CLIENTS, workload.solid))
    with serving as server:
        print(f"\n{name}, against process {server.pid}", flush=True)
        return apply_load(workload, server, arguments) if workload.clients else watch_idle(server)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_table(figures: dict[str, float], others: dict[str, float]) -> None:
    if others:
        print(f"  {'':36}{'this run':>12}{'the other':>12}{'other/this':>12}")
    for name, value in figures.items():
        columns = [value]
        if name in others:
            columns += [others[name], others[name] / value] if value else [others[name]]
        print(f"  {name:36}" + "".join(f"{number(column):>12}" for column in columns), flush=True)


def read_results(path: Path) -> Results:
    results: Results = json.loads(path.read_text())
    return results


def main() -> None:
    arguments = parse_arguments()
    results = read_results(arguments.output) if arguments.output.exists() else {}
    others = read_results(arguments.against) if arguments.against else {}
    chosen = (name for wanted in arguments.workloads for name in matching(wanted))
    for name in dict.fromkeys(chosen):
        results[name] = measure(name, arguments)
        results["comparisons"] = comparisons(results)
        arguments.output.write_text(json.dumps(results, indent=2) + "\n")
        print_table(results[name], others.get(name, {}))
    if results["comparisons"]:
        print("\ncomparisons")
        print_table(results["comparisons"], others.get("comparisons", {}))
    print(f"\nSaved in {arguments.output}")


if __name__ == "__main__":
    main()
