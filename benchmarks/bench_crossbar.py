"""Compares the CPU time of a full `nearsim run` of the crossbar with CrossSim's batched matrix product.

CROSSSIM, or the first argument, names a checkout of github.com/sandialabs/cross-sim.
"""
import csv
import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
import numpy as np  # noqa: E402

from harness import COMMAND, ROOT, get_data_directory, print_ratio  # noqa: E402

Array = np.typing.NDArray[Any]
CROSSBAR_ONLY_SETTINGS = ["hardware.predictor=none", "baselines=false", "verify=off"]
BATCH_SIZES = (64, 256, 1024)
PEER_PRODUCTS = 1024
PRODUCTS = 100 * PEER_PRODUCTS


def run_scenario(out: Path, scenario: str, settings: list[str]) -> float:
    """Returns the CPU seconds of the nearsim process."""
    command = [str(COMMAND), "run", str(ROOT / "scenarios/published" / scenario), "--out", str(out),
               "--force", "--threads", "1",
               *(f"--set={setting}" for setting in CROSSBAR_ONLY_SETTINGS + settings)]
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def read_memory_words(model: dict[str, Any], name: str) -> Array:
    memory = model["memories"][name]
    packed = np.frombuffer(bytes.fromhex(memory["bytes"]), np.uint8)
    bits = np.unpackbits(packed, count=memory["words"] * memory["width"], bitorder="little")
    return np.asarray(bits.reshape(memory["words"], -1) @ (1 << np.arange(memory["width"])))


def make_crosssim_core(weights: Array) -> Any:
    """Default design: 4 slices of 2-bit cell pairs, 128 rows, 8 serial bits, 8-bit ADCs, 2% variation."""
    from simulator import AnalogCore, CrossSimParameters
    parameters = CrossSimParameters()
    settings = {
        "core.style": "BITSLICED", "core.bit_sliced.style": "BALANCED", "core.bit_sliced.num_slices": 4,
        "core.weight_bits": 9, "core.rows_max": 128, "core.mapping.inputs.mvm.min": 0,
        "core.mapping.inputs.mvm.max": 255, "xbar.device.cell_bits": 2, "xbar.device.Rmin": 1e5,
        "xbar.device.Rmax": 1e7, "xbar.device.programming_error.enable": True,
        "xbar.device.programming_error.model": "NormalProportionalDevice",
        "xbar.device.programming_error.magnitude": 0.02, "xbar.dac.mvm.model": "QuantizerDAC",
        "xbar.dac.mvm.bits": 8, "xbar.dac.mvm.signed": False, "xbar.dac.mvm.input_bitslicing": True,
        "xbar.adc.mvm.model": "SignMagnitudeADC", "xbar.adc.mvm.bits": 8, "xbar.adc.mvm.adc_per_ibit": True,
        "xbar.adc.mvm.adc_range_option": "GRANULAR"}
    for key, value in settings.items():
        *path, last = key.split(".")
        setattr(functools.reduce(getattr, path, parameters), last, value)
    return AnalogCore(weights.T.astype(np.float32), params=parameters)


def compare_with_crosssim(name: str, test_file: Path, scratch: Path) -> None:
    scenario = f"paap-{name}.yaml"
    run_scenario(scratch / "trained", scenario, ["gate.held_out=1", "data.train.limit=2000"])
    model = json.loads((scratch / "trained/model.json").read_text())
    classes, rows_per_feature = len(model["classes"]), model["sizes"]["rows_per_feature"]
    stored = read_memory_words(model, "weights").reshape(-1, classes)
    core = make_crosssim_core(np.where(stored > 255, 256 - stored, stored))
    bias = read_memory_words(model, "readout")[-classes:].astype(np.int32)
    low, high = (np.array(model["lists"][end]) for end in ("low", "high"))
    table = np.loadtxt(test_file, delimiter=",", skiprows=1, max_rows=PEER_PRODUCTS)[:, :-1]
    quantised = np.clip((table - low) * 256 // np.maximum(high - low, 1e-30), 0, 255)
    ramps = np.clip(quantised[:, :, None] * rows_per_feature - 256 * np.arange(rows_per_feature), 0, 255)
    inputs = ramps.reshape(len(table), -1).astype(np.float32)

    # Repeat the inputs for nearsim, so that its startup time does not dominate the measured throughput.
    model["lists"].update(low=[0] * len(low), high=[256] * len(low))
    (scratch / "model.json").write_text(json.dumps(model))
    np.save(scratch / "bytes.npy", np.tile(quantised.astype(np.uint8), (PRODUCTS // PEER_PRODUCTS, 1)))
    (scratch / "labels.txt").write_text("0\n" * PRODUCTS)
    loaded = [f"model.load={scratch / 'model.json'}", "model.save=false",
              f"data.test.path={scratch / 'bytes.npy'}", f"data.test.labels={scratch / 'labels.txt'}"]
    nearsim_seconds = min(run_scenario(scratch / "loaded", scenario, loaded) for _ in range(2))

    def multiply_inputs(batch_size: int) -> Array:
        return np.hstack([core @ inputs[first:first + batch_size].T
                          for first in range(0, len(inputs), batch_size)])

    def measure_cpu_seconds(batch_size: int) -> float:
        start = time.process_time()
        multiply_inputs(batch_size)
        return time.process_time() - start

    peer_seconds = min(map(measure_cpu_seconds, BATCH_SIZES)) * PRODUCTS / PEER_PRODUCTS
    with open(scratch / "loaded/predictions.csv") as file:
        predictions = [model["classes"].index(row["predicted"]) for row in csv.DictReader(file)]
    peer_predictions = (multiply_inputs(BATCH_SIZES[1]).T + bias).argmax(axis=1)
    match_rate = np.mean(peer_predictions == predictions[:PEER_PRODUCTS])
    print_ratio(f"{name}: {PRODUCTS} products, {inputs.shape[1]} x {classes}", nearsim_seconds,
                "CrossSim", peer_seconds,
                f"{PRODUCTS / nearsim_seconds:,.0f} and {PRODUCTS / peer_seconds:,.0f} per second; "
                f"{match_rate:.1%} same class")


def main() -> None:
    checkout, data = sys.argv[1] if sys.argv[1:] else os.environ.get("CROSSSIM"), get_data_directory()
    if not checkout or data is None:
        print("crossbar: skipped, requires CROSSSIM and NEARSIM_DATA")
        return
    sys.path.insert(0, checkout)
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("isolet", "har", "cardio"):
            compare_with_crosssim(name, data / name / "train.csv.gz", Path(scratch))


if __name__ == "__main__":
    main()
