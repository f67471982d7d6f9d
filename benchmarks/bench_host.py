"""Benchmarks the host engine: speed against faiss's IndexFlatL2, scaling, and predictions against sklearn.

Arguments select parts: speed scaling agreement. Single-thread times are CPU seconds of the search only.
"""
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import faiss
import numpy as np
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

from harness import COMMAND, FASHION_MNIST, print_ratio

Array = np.ndarray[Any, Any]
Summary = dict[str, Any]


def generate_points(file: Path, points: int, frame: int) -> Path:
    sizes = [f"--set=points={points}", f"--set=frame={frame}"]
    subprocess.run([str(COMMAND), "generate", "function", "--force", "--out", str(file), *sizes], check=True,
                   capture_output=True)
    return file


def run_host_engine(directory: Path, files: list[Path], settings: list[str], threads: int = 1,
                    ranks: int = 1) -> Summary:
    data = {"reference": {"path": str(files[0])}, "queries": {"path": str(files[1])}}
    (directory / "host.yaml").write_text(json.dumps({"engine": "host", "data": data}))
    command = [str(COMMAND), "run", "host.yaml", "--force", "--out", f"out{ranks}", f"--threads={threads}"]
    if ranks > 1:
        for name in ("nearsim", "libnearsim_mpi.so"):
            shutil.copy(COMMAND.with_name(name), directory)
        command[:1] = ["mpirun", "-n", str(ranks), "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
                       "./nearsim"]
    # Open MPI does not run as root.
    user = 65534 if ranks > 1 and os.geteuid() == 0 else None
    # Spin-waiting threads would inflate the measured CPU time.
    env = {**os.environ, "HOME": str(directory), "OMP_WAIT_POLICY": "passive"}
    result = subprocess.run(command + [f"--set={setting}" for setting in settings], cwd=directory, text=True,
                            capture_output=True, user=user, env=env)
    if result.returncode != 0:
        raise SystemExit(result.stderr)
    summary: Summary = json.loads((directory / f"out{ranks}" / "summary.json").read_text())
    return summary


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def compare_with_faiss(directory: Path, name: str, files: list[Path], points: list[Array], k: int,
                       settings: list[str], repeats: int = 3) -> None:
    references, queries = (np.ascontiguousarray(array, np.float32) for array in points)
    index = faiss.IndexFlatL2(references.shape[1])
    add_seconds = measure_cpu_seconds(lambda: index.add(references))
    peer_seconds, host_reports = [], []
    for _ in range(repeats):
        peer_seconds.append(measure_cpu_seconds(lambda: index.search(queries, k)))
        host_reports.append(run_host_engine(directory, files, [f"k={k}", *settings])["host"])
    best = {key: min(host[key] for host in host_reports)
            for key in ("search_cpu_s", "prepare_s", "load_s")}
    print_ratio(name, best["search_cpu_s"], "faiss", min(peer_seconds),
                f"pack {best['prepare_s']:.3f} s, faiss add {add_seconds:.3f} s; load {best['load_s']:.2f} s")


def benchmark_speed(directory: Path, text: list[Path], tables: list[Array]) -> None:
    references, queries = (table[:, :-1] for table in tables)
    compare_with_faiss(directory, "surrogate, from text", text, [references, queries], 32, ["task=regress"])
    files = [directory / "references.npy", directory / "queries.npy"]

    def compare_arrays(name: str, points: list[Array], k: int, repeats: int = 2) -> None:
        for file, array in zip(files, points):
            np.save(file, array)
        compare_with_faiss(directory, name, files, points, k, [], repeats)

    compare_arrays("surrogate, one query", [references, queries[:1]], 32)
    compare_arrays("surrogate, k = 1000", [references, queries], 1000)
    random = np.random.default_rng(1)
    compare_arrays("uniform, 3-D, 1M x 1024", [random.random((n, 3), np.float32) for n in (1 << 20, 1024)], 8)
    compare_arrays("normal, 128-D, 100k x 2000",
                   [random.standard_normal((n, 128), np.float32) for n in (100_000, 2000)], 10)
    centres = 30 * random.standard_normal((50, 32))
    compare_arrays("50 tight clusters, 32-D, 200k x 2000",
                   [random.choice(centres, n) + random.standard_normal((n, 32)) for n in (200_000, 2000)], 10)
    compare_arrays("normal, 8-D, 2000 x 500", [random.standard_normal((n, 8)) for n in (2000, 500)], 5)
    images = [FASHION_MNIST / f"{part}-images-idx3-ubyte.gz" for part in ("train", "t10k")]
    if not images[0].exists():
        return print("Fashion-MNIST: skipped, dataset-fashion-mnist is not installed")
    pixels = [np.frombuffer(gzip.decompress(file.read_bytes()), np.uint8, offset=16) for file in images]
    compare_with_faiss(directory, "Fashion-MNIST, k = 1", images,
                       [array.reshape(-1, 784) for array in pixels], 1, [], 1)


def benchmark_scaling(directory: Path, tables: list[Array]) -> None:
    files = [directory / "references.npy", directory / "queries.npy"]
    for file, table in zip(files, tables):
        np.save(file, table)
    configurations = [("sequential", 1, 1, "host.backend=sequential"),
                      ("2 threads, loops", 2, 1, "host.backend=omp_loops"),
                      ("2 threads, tasks", 2, 1, "host.backend=omp_tasks")]
    if COMMAND.with_name("libnearsim_mpi.so").exists():
        configurations += [(f"2 ranks, {split}", 1, 2, f"host.split={split}")
                           for split in ("queries", "references")]
    baseline: Summary = {}
    for name, threads, ranks, setting in configurations:
        runs = [run_host_engine(directory, files, ["task=regress", "k=32", "verify=off", setting],
                                threads, ranks)["host"]
                for _ in range(5)]
        best = {key: min(host[key] for host in runs) for key in runs[0]}
        baseline = baseline or best
        wall_speedup = baseline["simulate_s"] / best["simulate_s"]
        cpu_speedup = baseline["search_cpu_s"] / best["search_cpu_s"] * threads * ranks
        print(f"surrogate, {name:<20} {best['simulate_s']:.4f} s  {wall_speedup:.2f}x"
              f"   by CPU time {cpu_speedup:.2f}x"
              f"   {best['peak_memory_mb']:.0f} MB", flush=True)


def check_predictions(directory: Path, text: list[Path], tables: list[Array]) -> None:
    for weights, peer_weights in (("uniform", "uniform"), ("inverse_distance", "distance")):
        metrics = run_host_engine(directory, text, ["task=regress", "k=32", f"weights={weights}"])["metrics"]
        predicted = np.loadtxt(directory / "out1" / "predictions.csv", delimiter=",", skiprows=1)[:, 1]
        peer = KNeighborsRegressor(32, weights=peer_weights, algorithm="brute")
        peer.fit(tables[0][:, :-1], tables[0][:, -1])
        max_error = np.abs(predicted - peer.predict(tables[1][:, :-1])).max()
        print(f"surrogate, {weights}: APE {metrics['ape_percent']:.2f}%, MSE {metrics['mse']:.2f},"
              f" R2 {metrics['r2']:.3f}; at most {max_error:.1e} from scikit-learn", flush=True)
        if max_error > 1e-9:
            raise SystemExit(f"the predictions differ from scikit-learn's by {max_error:.1e} (limit 1e-9)")


def main() -> None:
    faiss.omp_set_num_threads(1)
    # The spin-waiting threads of OpenBLAS would add to the CPU time of faiss.
    threadpool_limits(1)
    parts = sys.argv[1:] or ["speed", "scaling", "agreement"]
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        directory.chmod(0o1777)
        text = [generate_points(directory / "references.txt", 1 << 20, 0),
                generate_points(directory / "queries.txt", 1024, 1)]
        tables = [np.loadtxt(file) for file in text]
        if "speed" in parts:
            benchmark_speed(directory, text, tables)
        if "scaling" in parts:
            benchmark_scaling(directory, tables)
        if "agreement" in parts:
            check_predictions(directory, text, tables)


if __name__ == "__main__":
    main()
