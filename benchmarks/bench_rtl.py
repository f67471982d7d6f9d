"""Compares the TLM levels with the all-RTL kNN engine, and co-simulation with standalone Verilated models.

With --rows, runs each row of knn_cycles.csv that starts with one of the given texts on the all-RTL engine.
"""
import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import COMMAND, ROOT, get_data_directory, run_nearsim

COUNTERS = ["compute_cycles", "drain_cycles", "cache_cycles", "lane_bit_cycles"]
BLOCKS = ["array", "topk", "threshold.previous_knn", "threshold.running_mean"]
CACHE = COMMAND.parent / "rtl-cache"


def make_settings(data: Path, row: dict[str, str], model: str) -> list[str]:
    points = data / "points" / row["data"]
    cache = f"{{model: {model}}}" if row["previous_knn"] == "true" else "false"
    mean = "false"
    if row["window"]:
        mean = f"{{window: {row['window']}, multiplier: {row['multiplier']}, model: {model}}}"
    array = ", ".join(f"{key}: {row[key]}" for key in ["lanes", "bits", "bound", "columns", "encoding"])
    return [f"k={row['k']}", f"data.reference={{path: '{next(points.glob('reference.*'))}'}}",
            f"data.queries={{path: '{points / 'queries.csv'}'}}",
            f"hardware.array={{{array}, model: {model}}}",
            f"hardware.topk={{drain: {row['drain']}, model: {model}}}",
            f"hardware.threshold={{previous_knn: {cache}, running_mean: {mean}}}"]


def check_row(data: Path, row: dict[str, str]) -> bool:
    _, rtl = run_nearsim("bitnn.yaml", make_settings(data, row, "rtl"), repeats=1)
    _, tlm = run_nearsim("bitnn.yaml", make_settings(data, row, "tlm"), repeats=1)
    matches = (rtl["cycles"] == tlm["cycles"] and rtl["metrics"] == tlm["metrics"]
               and rtl["blocks"]["array"]["counters"]["rtl_beats"] > 0
               and all(rtl["counters"][key] == int(row[key]) for key in COUNTERS))
    name = ",".join(list(row.values())[:11])
    print(name, rtl["cycles"], "cycles:", "agree" if matches else "DIFFER", flush=True)
    return bool(matches)


def time_run(settings: list[str], out: str, repeats: int) -> tuple[float, dict[str, Any]]:
    """Returns the minimum `host.simulate_s`, which excludes loading and building, and the first summary."""
    command = [str(COMMAND), "run", str(ROOT / "scenarios" / "bitnn.yaml"), "--out", out, "--force",
               "--threads=1", "--set=verify=off", *(f"--set={setting}" for setting in settings)]
    summaries = []
    for _ in range(repeats):
        subprocess.run(command, check=True, capture_output=True)
        summaries.append(json.loads(Path(out, "summary.json").read_text()))
    return min(summary["host"]["simulate_s"] for summary in summaries), summaries[0]


def run_standalone_model(vectors: Path) -> tuple[float, int]:
    """Returns the seconds and cycles of a block's model when driven only by its exported vectors."""
    testbench = vectors.with_suffix(".testbench.sv").read_text()
    tops = [top for top in CACHE.glob("*/model-*/nearsim_top.sv") if top.read_text() in testbench]
    model = max(tops, key=lambda top: top.stat().st_mtime).with_name("model.so")
    input_bits, is_output, offsets = (re.findall(pattern, testbench)[0] for pattern in [
        r"INPUT_BITS = (\d+)", r"IS_OUTPUT = \d+'b(\w+)", r"OFFSETS = \d+'h(\w+)"])
    bit_offsets = [str(int(digits, 16)) for digits in reversed(re.findall(".{8}", offsets))]
    seconds, cycles = subprocess.check_output(
        [COMMAND.with_name("bare_rtl"), model, vectors, input_bits, str(int(is_output, 2)),
            *bit_offsets]).split()
    return float(seconds), int(cycles)


def print_transactor_cost(settings: list[str]) -> None:
    """Prints the overhead of co-simulation over the standalone models with the same stimulus."""
    subprocess.run(["cmake", "--build", str(COMMAND.parent), "--target", "bare_rtl"], check=True,
                   capture_output=True)
    with tempfile.TemporaryDirectory() as out:
        _, summary = time_run(settings + [f"hardware.{block}.rtl.export=1e9" for block in BLOCKS], out, 1)
        clocked_cycles = sum(block["counters"].get("rtl_cycles", 0) for block in summary["blocks"].values())
        rounds = [[run_standalone_model(vectors) for vectors in Path(out).glob("*.vectors")]
                  for _ in range(5)]
        cosim_seconds, _ = time_run(settings, out, 5)
    standalone_seconds = min(sum(seconds for seconds, _ in models) for models in rounds)
    print(f"seconds: co-simulation {cosim_seconds:.2f} for {clocked_cycles} clocked cycles, "
          f"standalone models {standalone_seconds:.2f} "
          f"for {sum(cycles for _, cycles in rounds[0])}; "
          f"relative overhead {cosim_seconds / standalone_seconds - 1:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", metavar="TEXT")
    arguments = parser.parse_args()
    data = get_data_directory()
    if data is None or shutil.which("verilator") is None:
        print("RTL: skipped, requires NEARSIM_DATA and Verilator")
        return
    os.environ["NEARSIM_CACHE"] = str(CACHE)
    with open(data.parent / "expected" / "knn_cycles.csv") as file:
        rows = list(csv.DictReader(file))
    if arguments.rows:
        selected = [row for row in rows if ",".join(row.values()).startswith(tuple(arguments.rows))]
        results = [check_row(data, row) for row in selected]
        raise SystemExit(0 if results and all(results) else 1)

    row = next(row for row in rows if row["data"] == "kitti16" and row["window"])
    with tempfile.TemporaryDirectory() as out:
        rtl_seconds, rtl = time_run(make_settings(data, row, "rtl"), out, 3)
        print(f"KITTI slice, {rtl['cycles']} cycles, seconds: all RTL {rtl_seconds:.2f}", flush=True)
        for timing in ["lt", "at"]:
            tlm_seconds, tlm = time_run(make_settings(data, row, "tlm") + [f"timing={timing}"], out, 15)
            print(f"{timing}, {tlm['cycles']} cycles: {tlm_seconds:.4f}, {rtl_seconds / tlm_seconds:.0f}x",
                  flush=True)
            if tlm["cycles"] != rtl["cycles"]:
                raise SystemExit(f"cycle count mismatch: timing={timing} {tlm['cycles']}, "
                                 f"RTL {rtl['cycles']}")
    print_transactor_cost(make_settings(data, row, "rtl") + ["data.queries.limit=12"])


if __name__ == "__main__":
    main()
