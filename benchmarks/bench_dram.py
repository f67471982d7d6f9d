"""Compares the CPU time of a full `nearsim run` of a memory trace (timing=at) with a full DRAMsim3 run.

scripts/bench dram PATH, where PATH (or $DRAMSIM3) is the dramsim3main of a built DRAMsim3 source tree.
"""
import configparser
import gzip
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, TypeVar

from harness import get_data_directory, print_ratio, run_nearsim

# (name, speed grade, nearsim overrides of the preset, equivalent DRAMsim3 overrides)
Setup = tuple[str, int, list[str], dict[str, str]]
DEFAULT_SETUP: Setup = ("DDR4-2400", 2400, [], {})
SETUPS: list[Setup] = [
    DEFAULT_SETUP,
    ("DDR4-2400, interleaved", 2400, ["mapping=[row, channel, rank, bank, column, group]"],
     {"address_mapping": "rochrabacobg"}),
    ("DDR4-2400, two ranks", 2400, ["ranks=2"], {"channel_size": "16384"}),
    ("DDR4-3200", 3200, [], {}),
]
Result = TypeVar("Result")


def measure_min_cpu_seconds(start_process: Callable[[], Result]) -> tuple[float, Result]:
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = start_process()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times), result


def write_peer_config(program: Path, setup: Setup, file: Path) -> float:
    """Returns the clock period in nanoseconds."""
    _, grade, _, overrides = setup
    config = configparser.ConfigParser()
    if not config.read(directory / "configs" / f"DDR4_8Gb_x8_{grade}.ini"
                       for directory in program.parents[:2]):
        raise SystemExit(f"{program}: no DRAMsim3 configs/ in its directory or the parent directory")
    config["system"].update({"channel_size": "8192", **overrides})
    with file.open("w") as stream:
        config.write(stream)
    return config.getfloat("timing", "tCK")


def compare_with_dramsim3(program: Path, setup: Setup, trace: Path, directory: Path) -> None:
    name, grade, keys, _ = setup
    settings = [f"hardware.memory.{key}" for key in [f"preset=ddr4_{grade}"] + keys]
    settings.append(f"data.trace.path={trace}")
    seconds, (_, summary) = measure_min_cpu_seconds(lambda: run_nearsim("memory.yaml", settings, repeats=1))
    requests = summary["counters"]["reads"] + summary["counters"]["writes"]

    # DRAMsim3 cannot read gzip and runs for a fixed number of cycles. It is stopped before the trace ends, so
    # that it never idles, and its time is extrapolated to the full trace.
    peer_trace = directory / "peer.trace"
    peer_trace.write_bytes(gzip.decompress(trace.read_bytes()))
    period_ns = write_peer_config(program, setup, directory / "peer.ini")
    command = [str(program), "peer.ini", "-t", peer_trace.name, "-c", str(int(0.85 * summary["cycles"]))]
    peer_seconds, _ = measure_min_cpu_seconds(
        lambda: subprocess.run(command, cwd=directory, check=True, capture_output=True))
    counts = json.loads((directory / "dramsim3.json").read_text())["0"]
    completed = counts["num_reads_done"] + counts["num_writes_done"]

    metrics = summary["metrics"]
    peer_pj_per_bit = counts["total_energy"] * period_ns / (512 * completed)
    print_ratio(f"{name}: {trace.name.split('.')[0]}", seconds, "DRAMsim3",
                peer_seconds * requests / completed,
                f"{metrics['bandwidth_gb_s']:.2f} and {counts['average_bandwidth']:.2f} GB/s, "
                f"{metrics['energy_pj_per_bit']:.2f} and {peer_pj_per_bit:.2f} pJ/bit")


def generate_trace(directory: Path, name: str, requests: int, max_run_length: int,
                   write_fraction: float) -> Path:
    """Writes a trace of sequential burst runs that start at random addresses."""
    rng = random.Random(1)
    lines: list[str] = []
    while len(lines) < requests:
        first, kind = rng.randrange(1 << 26), "WRITE" if rng.random() < write_fraction else "READ"
        lines += [f"{64 * (first + i):#x} {kind} 0\n" for i in range(rng.randint(1, max_run_length))]
    file = directory / f"{name}.trace.gz"
    file.write_bytes(gzip.compress("".join(lines).encode()))
    return file


def main() -> None:
    program_path = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("DRAMSIM3")
    if not program_path:
        print("memory traces: skipped; run scripts/bench dram PATH/TO/dramsim3main")
        return
    program = Path(program_path).resolve()
    data = get_data_directory()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for setup in SETUPS:
            for trace in sorted(data.glob("dram/*.trace.gz")) if data else []:
                compare_with_dramsim3(program, setup, trace, directory)
        compare_with_dramsim3(program, DEFAULT_SETUP,
                              generate_trace(directory, "20,000 in short runs", 20_000, 8, 0.2), directory)
        compare_with_dramsim3(program, DEFAULT_SETUP,
                              generate_trace(directory, "1,000,000 in long runs", 1_000_000, 256, 0.3),
                              directory)


if __name__ == "__main__":
    main()
