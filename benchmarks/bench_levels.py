"""Times each pipeline at each timing level, with and without a waveform, on a small and a large input.

The first value of a row is the process time at lt. The others are simulation times and their ratios to lt.
Arguments select the rows whose names contain one of them.
"""
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness import run_nearsim


class Case(NamedTuple):
    name: str
    scenario: str
    settings: list[str]
    rtl_blocks: list[str] = []


def make_point_settings(kind: str, references: int, queries: int, dimensions: int) -> list[str]:
    shape = f"kind: {kind}, dimensions: {dimensions}"
    return [f"data.{role}={{generate: {{{shape}, points: {count}, frame: {frame}}}}}"
            for frame, (role, count) in enumerate((("reference", references), ("queries", queries)))]


def write_tables(directory: Path, rows: int, features: int,
                 roles: tuple[str, str] = ("train", "test")) -> list[str]:
    """Writes samples of six classes around random centres, with the label in the last column."""
    random = np.random.default_rng(1)
    centres = random.integers(60, 196, (6, features))
    settings = []
    for role, count in zip(roles, (rows, rows // 4)):
        labels = random.integers(0, len(centres), count)
        values = np.clip(centres[labels] + random.normal(0, 80, (count, features)), 0, 255)
        file = directory / f"{role}_{rows}.npy"
        np.save(file, np.column_stack([values, labels]).astype(np.uint8))
        settings.append(f"data.{role}={{path: {file}}}")
    return settings


def make_cases(directory: Path) -> list[Case]:
    knn = ["hardware.array.model=rtl", "hardware.topk.model=rtl"]
    narrow = ["hardware.array={lanes: 8, bits: 10, columns: 2}", "k=3"]
    all_cases = [
        Case("kNN, small", "bitnn.yaml", make_point_settings("uniform", 1000, 100, 2) + narrow, knn),
        Case("kNN, large", "specnn.yaml",
             make_point_settings("uniform", 50000, 500, 5) + ["hardware.array.lanes=128"]),
        Case("kNN on DDR4, large", "specnn.yaml",
             make_point_settings("uniform", 50000, 200, 3) + ["hardware.memory.preset=ddr4_2400"]),
        Case("kNN with an index, large", "knn-fast.yaml", make_point_settings("uniform", 300000, 30000, 3)),
    ]
    for size, rows, features in (("small", 400, 36), ("large", 20000, 256)):
        def get_rtl_settings(*blocks: str) -> list[str]:
            return [f"hardware.{block}.model=rtl" for block in blocks if size == "small"]

        data = write_tables(directory, rows, features)
        hypervectors = ["model.dimensions=2000"]
        all_cases += [
            Case(f"HDC, {size}", "hdc.yaml", data + hypervectors, get_rtl_settings("search")),
            Case(f"DistriHD, {size}", "distrihd.yaml", data, get_rtl_settings("encoder", "votes")),
            Case(f"PAAP-HD, {size}", "paap-hd.yaml", data + hypervectors,
                 get_rtl_settings("margin_predictor")),
            Case(f"kNN in an NVM, {size}", "knn-nvm-pairs.yaml",
                 write_tables(directory, rows, features, ("reference", "queries"))
                 + ["repeats=1", "sample_sizes=[20]"]),
            Case(f"Trace replay, {size}", "memory.yaml",
                 [f"data.trace.generate={{kind: random, requests: {25 * rows}, span: 64 MiB}}"]),
        ]
    return all_cases


def time_case(case: Case) -> None:
    def measure_simulation(settings: list[str], flags: tuple[str, ...] = (), repeats: int = 1) -> float:
        summary = run_nearsim(case.scenario, case.settings + settings, repeats, flags=flags)[1]
        return float(summary["host"]["simulate_s"])

    process, summary = run_nearsim(case.scenario, case.settings + ["timing=lt"])
    lt_seconds = summary["host"]["simulate_s"]
    seconds_by_mode = {"lt, waveform": measure_simulation(["timing=lt"], ("--vcd",)),
                       "at": measure_simulation(["timing=at"]),
                       "at, waveform": measure_simulation(["timing=at"], ("--vcd",))}
    if case.rtl_blocks:
        # The first run compiles the RTL.
        seconds_by_mode["RTL"] = measure_simulation(case.rtl_blocks, repeats=2)
        seconds_by_mode["RTL, waveform"] = measure_simulation(case.rtl_blocks, ("--vcd",), repeats=2)
    print(f"{case.name:<26} process {process:6.3f} s   lt {lt_seconds:6.3f}   " + "   ".join(
        f"{name} {seconds:6.3f} ({seconds / lt_seconds:.1f}x)"
        for name, seconds in seconds_by_mode.items()), flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for case in make_cases(Path(scratch)):
            if any(word in case.name for word in sys.argv[1:] or [""]):
                time_case(case)


if __name__ == "__main__":
    main()
