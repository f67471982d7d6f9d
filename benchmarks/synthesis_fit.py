"""Estimates the area and delay of a design with nearsim, and fits the logic costs to synthesis results."""
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import COMMAND, ROOT
from synthesis_designs import Design
from synthesis_flow import FLOP_NS, SCALE_FACTOR, SynthesisMetrics, get_cell_area

CostTable = dict[str, dict[str, Any]]
COLUMNS = SynthesisMetrics._fields

# Cost of each fitted component as a function of width. The fit scales its areas and its delays separately.
COST_CURVES: CostTable = {
    "gate": {"sizes": [1], "area_um2": [1], "delay_ns": [0.025]},
    "adder": {"sizes": [8, 16, 32], "area_um2": [80, 160, 320], "delay_ns": [0.2, 0.25, 0.3]},
    "comparator": {"sizes": [8, 32], "area_um2": [40, 160], "delay_ns": [0.15, 0.25]},
    "multiplier": {"sizes": [8, 32], "area_um2": [640, 10240], "delay_ns": [0.5, 0.75]},
}


def estimate_metrics(design: Design, costs: CostTable) -> SynthesisMetrics:
    """Uses the default technology with `costs` overridden. SRAM is not synthesised, so its area is 0."""
    with tempfile.TemporaryDirectory() as directory:
        table, samples = Path(directory, "table.yaml"), Path(directory, "samples.csv")
        out = Path(directory, "out")
        no_sram = {"sram": {"area_um2": [1e-9] * 6}}
        table.write_text(json.dumps({"extends": "45nm_hp", "prices": no_sram | costs}))
        settings = design.settings + [f"technology={table}"]
        features, classes = design.table
        if features:
            rng = random.Random(1)
            samples.write_text("".join(",".join(map(str, [*rng.randbytes(features), row % classes])) + "\n"
                                       for row in range(10 * classes)))
            settings += [f"data.{part}={{path: '{samples}'}}" for part in ["train", "test"]]
        result = subprocess.run([COMMAND, "run", ROOT / "scenarios" / design.scenario, "--out", out,
                                 "--threads=1", *(f"--set={setting}" for setting in settings)],
                                capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(result.stderr)
        block = json.loads((out / "summary.json").read_text())["blocks"][design.block]
    return SynthesisMetrics(block["area_mm2"] * 1e6, 1000 / block["max_clock_mhz"])


def solve_least_squares(rows: list[list[float]]) -> list[float]:
    """The last element of each row is its right-hand side. The normal equations need no pivoting."""
    unknowns = range(len(rows[0]) - 1)
    system = [[sum(row[i] * row[j] for row in rows) for j in range(len(rows[0]))] for i in unknowns]
    for i in unknowns:
        pivot = [value / system[i][i] for value in system[i]]
        system = [[value - row[i] * pivot_value for value, pivot_value in zip(row, pivot)] for row in system]
        system[i] = pivot
    return [row[-1] for row in system]


def scale_cost(cost: dict[str, Any], factors: list[float]) -> dict[str, Any]:
    return cost | {column: [value * factor for value in cost[column]]
                   for column, factor in zip(COLUMNS, factors)}


def fit_costs(synthesised: list[tuple[Design, SynthesisMetrics]]) -> CostTable:
    """Least-squares fit of the relative area error and the absolute delay error, because the longest paths
    determine the clock. The critical path depends on the costs, so the fit runs two iterations."""
    multiplexer = get_cell_area("MUX2X1")
    register = {"area_um2": [get_cell_area("DFFPOSX1") + multiplexer], "delay_ns": [FLOP_NS * SCALE_FACTOR]}
    costs = {"register_bit": register, "mux_bit": {"area_um2": [multiplexer]}, **COST_CURVES}
    step = 0.01
    for _ in range(2):
        rows: list[list[list[float]]] = [[] for _ in COLUMNS]
        for design, actual in synthesised:
            current = estimate_metrics(design, costs)
            perturbed = [estimate_metrics(design, costs | {name: scale_cost(costs[name], [1 + step] * 2)})
                         for name in COST_CURVES]
            for c, unit in enumerate([actual.area_um2, 1]):
                row = [(metrics[c] - current[c]) / step for metrics in perturbed] + [actual[c] - current[c]]
                rows[c].append([value / unit for value in row])
        for name, *changes in zip(COST_CURVES, *map(solve_least_squares, rows)):
            costs[name] = scale_cost(costs[name], [1 + change for change in changes])
    return costs
