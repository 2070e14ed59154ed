"""The workloads by name, and the figures that compare one with another."""

from dataclasses import dataclass

Results = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Workload:
    prims: int
    clients: int
    arguments: str  # for skerry-load; with no clients the server is only watched
    solid: bool = False  # else the prims are phantom


CROWD_SIZES = (25, 100, 200, 400, 1000, 2000)
MEMORY_CLIENTS = 101

WORKLOADS = {
    "idle-empty": Workload(0, 0, ""),
    "idle-15k": Workload(15_000, 0, ""),
    "idle-150k": Workload(150_000, 0, ""),
    "join-1500": Workload(15_000, 1, "join"),
    "join-4608": Workload(15_000, 1, "join --throttle 4608 --rest 10"),
    "join-lossy": Workload(15_000, 1, "join --loss 10 --round-trip 100"),
    "join-warm": Workload(15_000, 1, "join --warm"),
    "join-20": Workload(15_000, 20, "join"),
    "join-150k": Workload(150_000, 1, "join --throttle 4608 --rest 10"),
    "stall-150k": Workload(150_000, 1, "join --throttle 4608 --bystander"),
    "memory-empty": Workload(0, 1, "join --rest 10"),
    "memory-clients": Workload(15_000, MEMORY_CLIENTS, "join --throttle 4608 --rest 10"),
    "logins-50": Workload(1000, 50, "logins"),
    "flood": Workload(1000, 4, "flood --seconds 10"),
    **{f"crowd-{size}": Workload(1000, size, "crowd") for size in CROWD_SIZES},
    **{f"solid-{size}": Workload(15_000, size, "crowd --obstacles", True) for size in (100, 1000)},
}

# Each is one workload's figure over the same figure of another.
RATIOS = {
    "lossy_over_lossless_time": ("all_s", "join-lossy", "join-1500"),
    "150k_over_15k_startup": ("startup_s", "idle-150k", "idle-15k"),
    "150k_over_15k_join_time": ("all_s", "join-150k", "join-4608"),
    "150k_over_15k_join_cpu": ("server_cpu_s", "join-150k", "join-4608"),
    "150k_over_15k_memory": ("server_mb", "join-150k", "join-4608"),
    "200mib_over_20mib_import_memory": ("import_peak_mb", "import-200mib", "import-20mib"),
}


def comparisons(results: Results) -> dict[str, float]:
    def both(figure: str, first: str, second: str) -> list[float]:
        values = [results[name][figure] for name in (first, second)
                  if figure in results.get(name, {})]
        return values if len(values) == 2 else []

    derived = {name: pair[0] / pair[1] for name, ratio in RATIOS.items() if (pair := both(*ratio))}
    if pair := both("server_mb", "memory-clients", "join-4608"):
        derived["kb_per_further_client"] = (pair[0] - pair[1]) * 1000 / (MEMORY_CLIENTS - 1)
    return derived
