"""Compares the simulation time of both HDC pipelines on Fashion-MNIST with the C++ kernels and NumPy."""
import gzip
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np  # noqa: E402

from harness import COMMAND, FASHION_MNIST, ROOT, measure_min_seconds, print_ratio, run_nearsim  # noqa: E402

FILES = [FASHION_MNIST / f"{name}-ubyte.gz"
         for name in ("train-images-idx3", "train-labels-idx1", "t10k-images-idx3")]
Array = np.typing.NDArray[Any]
Model = dict[str, Any]
Peer = Callable[[Model, Array], Array]


def read_memory_bits(model: Model, name: str) -> Array:
    memory = model["memories"][name]
    packed = np.frombuffer(bytes.fromhex(memory["bytes"]), np.uint8)
    count = memory["words"] * memory["width"]
    return np.unpackbits(packed, count=count, bitorder="little").reshape(memory["words"], -1)


def read_memory_words(model: Model, name: str) -> Array:
    stored = read_memory_bits(model, name)
    return np.asarray(stored @ (1 << np.arange(stored.shape[1])))


def predict_distrihd(model: Model, images: Array) -> Array:
    size = model["sizes"]
    pool, field, stride, width = size["pool"], size["field"], size["stride"], size["address_bits"]
    side = 28 // pool
    fields_per_row = (side - field) // stride + 1
    level, field_index = np.divmod(read_memory_words(model, "patterns")[:, None],
                                   fields_per_row * fields_per_row)
    taps = read_memory_words(model, "wiring").reshape(-1, width)
    pixels = ((field_index // fields_per_row * stride + taps // field) * side
              + field_index % fields_per_row * stride + taps % field)
    pooled = images.reshape(-1, side, pool, side, pool).max((2, 4)) if pool > 1 else images
    by_pixel = np.ascontiguousarray(pooled.reshape(len(images), -1).T)
    thresholds = read_memory_words(model, "thresholds").astype(np.uint8)[level]
    addresses = np.zeros((len(taps), len(images)), np.uint8)
    for bit in range(width):
        addresses |= (by_pixel[pixels[:, bit]] >= thresholds).view(np.uint8) << bit
    votes = np.zeros((len(images), 10), np.uint16)
    tables = read_memory_bits(model, "tables").reshape(len(taps), -1, 10).astype(np.uint16)
    for table, row in zip(tables, addresses):
        votes += table.take(row, axis=0)
    return np.asarray(votes.argmax(1))


def predict_hdc(model: Model, images: Array) -> Array:
    """Each dimension flips at one level, so one matrix product covers all dimensions of a level."""
    ids, levels, classes = (read_memory_bits(model, name) for name in ("ids", "levels", "classes"))
    quantised = np.minimum(images.astype(np.int32) * len(levels) // 255, len(levels) - 1)
    flip_levels = (levels == levels[0]).sum(0)
    scores = np.zeros((len(images), len(classes)), np.float32)
    for level in np.unique(flip_levels):
        selected = flip_levels == level
        bound = 2 * (ids[:, selected] ^ levels[0, selected]).astype(np.float32) - 1
        sums = bound.sum(0) - 2 * ((quantised >= level).astype(np.float32) @ bound)
        query = np.where(sums > 0, np.float32(1), np.float32(-1))
        scores += query @ (2 * classes[:, selected].T.astype(np.float32) - 1)
    return np.asarray(scores.argmax(1))


def compare_pipeline(name: str, pipeline: str, settings: list[str], epochs: int, peer: Peer) -> None:
    scenario = f"{pipeline}.yaml"
    with tempfile.TemporaryDirectory() as out:
        options = [f"--set={setting}" for setting in settings]
        subprocess.run([str(COMMAND), "run", str(ROOT / "scenarios" / scenario), "--out", out, *options],
                       check=True, capture_output=True)
        model_file = Path(out) / "model.json"
        command = [str(part)
                   for part in (COMMAND.with_name("hdc_kernels"), model_file, pipeline, epochs, *FILES)]
        kernels, runs = [], []
        for _ in range(5):
            kernels.append(np.array(subprocess.check_output(command).split(), float))
            runs.append(run_nearsim(scenario, settings, repeats=1))
        kernel_seconds = np.min(kernels, axis=0)
        hosts = [summary["host"] for _, summary in runs]
        simulated = min(host["simulate_s"] for host in hosts)
        print_ratio(f"{name}: train and test at lt", simulated, "kernels", kernel_seconds.sum(),
                    f"process {min(wall for wall, _ in runs):.2f} s; "
                    f"kernels {1e4 / kernel_seconds[1]:,.0f} samples/s")

        model = json.loads(model_file.read_text())
        images = np.frombuffer(gzip.decompress(FILES[2].read_bytes()), np.uint8, offset=16).reshape(-1, 784)
        predicted = np.loadtxt(Path(out) / "predictions.csv", int, delimiter=",", skiprows=1)[:, 1]
        if not np.array_equal(peer(model, images), predicted):
            raise SystemExit(f"{name}: NumPy's predictions differ from nearsim's")
        loaded = [f"model.load={model_file}", "verify=off"]
        simulated = min(run_nearsim(scenario, loaded, repeats=1)[1]["host"]["simulate_s"] for _ in range(3))
        print_ratio(f"{name}: test at lt", simulated, "NumPy",
                    measure_min_seconds(lambda: peer(model, images)))


def main() -> None:
    subprocess.run(["cmake", "--build", str(COMMAND.parent), "--target", "hdc_kernels"],
                   check=True, capture_output=True)
    compare_pipeline("DistriHD, 75 kbit", "distrihd", [], 0, predict_distrihd)
    compare_pipeline("DistriHD, 300 kbit", "distrihd", ["model.budget=300kbit"], 0, predict_distrihd)
    compare_pipeline("HDC, D = 10,000", "hdc", ["training.epochs=5"], 5, predict_hdc)
    compare_pipeline("HDC, D = 2,000", "hdc", ["model.dimensions=2000", "training.epochs=50"], 50,
                     predict_hdc)


if __name__ == "__main__":
    main()
