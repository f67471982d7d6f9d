"""Compares a full `nearsim run`, which counts cycles and verifies every query, with faiss's search call.

With --avx2, both sides run as on a processor without AVX-512.
"""
import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

if "--avx2" in sys.argv:
    os.environ.update(NEARSIM_NO_AVX512="1", FAISS_OPT_LEVEL="avx2", OPENBLAS_CORETYPE="Haswell")
import faiss  # noqa: E402
import numpy as np  # noqa: E402
from threadpoolctl import threadpool_limits  # noqa: E402

from harness import (COMMAND, FASHION_MNIST, get_data_directory, measure_min_seconds,  # noqa: E402
                     print_ratio, run_nearsim)

EXACT = ["hardware.threshold.previous_knn=true"]
INTERVAL = ["hardware.array.bound=interval"]
DDR4 = EXACT + ["hardware.memory.preset=ddr4_2400", "hardware.scratchpad.size=256KiB"]
Design = tuple[str, str, list[str]]
BITNN_8_BIT: Design = ("BitNN, 8 bits", "bitnn.yaml", ["hardware.array.bits=8"])
DESIGNS: list[Design] = [
    ("previous kNN", "bitnn.yaml", EXACT),
    ("BitNN", "bitnn.yaml", []),
    ("BitNN, interval bound", "bitnn.yaml", INTERVAL),
    ("SpecNN", "specnn.yaml", []),
    ("SpecNN, interval bound", "specnn.yaml", INTERVAL),
    ("DDR4, queries outermost", "bitnn.yaml", DDR4),
    ("DDR4, tiles outermost", "bitnn.yaml", DDR4 + ["hardware.controller.dataflow=tiles_outermost"]),
    ("knn-fast", "knn-fast.yaml", []),
]


def read_points(file: Path) -> "np.typing.NDArray[np.float32]":
    if file.suffix == ".npy":
        points = np.load(file)
    else:
        # KITTI and small_gicp scans both have four floats per point; small_gicp adds a PLY header.
        body = file.read_bytes().split(b"end_header\n")[-1]
        points = np.frombuffer(body, np.float32).reshape(-1, 4)[:, :3]
    return np.ascontiguousarray(points, np.float32)


def compare_with_faiss(name: str, files: list[Path], designs: list[Design], k: int = 8) -> None:
    references, queries = map(read_points, files)
    index = faiss.IndexFlatL2(references.shape[1])
    index.add(references)
    peer_seconds = measure_min_seconds(lambda: index.search(queries, k), repeats=1)
    data = [f"data.reference.path={files[0]}", f"data.queries.path={files[1]}", f"k={k}"]
    for design, scenario, settings in designs:
        seconds, summary = run_nearsim(scenario, data + settings, repeats=1)
        memory = f"{summary['host']['peak_memory_mb']:.0f} MB"
        print_ratio(f"{name}: {design}", seconds, "faiss", peer_seconds, memory)


def generate_frames(directory: Path, kind: str, frame_settings: list[list[str]]) -> list[Path]:
    files = [directory / f"{frame}.npy" for frame in range(2)]
    for frame, settings in enumerate(frame_settings):
        options = [f"--set={setting}" for setting in settings + [f"frame={frame}"]]
        subprocess.run([str(COMMAND), "generate", kind, "--force", "--out", str(files[frame]), *options],
                       check=True, capture_output=True)
    return files


def save_frames(directory: Path, sets: list["np.typing.NDArray[np.generic]"]) -> list[Path]:
    files = [directory / f"{frame}.npy" for frame in range(2)]
    for file, points in zip(files, sets):
        np.save(file, points)
    return files


def compare_generated(directory: Path) -> None:
    street = generate_frames(directory, "lidar", [[], []])
    compare_with_faiss("street", street, [
        DESIGNS[3],
        ("16 lanes, 4 columns", "specnn.yaml", ["hardware.array={lanes: 16, columns: 4}"]),
        ("256 lanes, 24 bits", "specnn.yaml", ["hardware.array={lanes: 256, bits: 24}"]),
        ("refilling lanes", "specnn.yaml", ["hardware.array.type=refill_array"])])
    compare_with_faiss("street, k = 64", street, [DESIGNS[3]], k=64)
    shuffled = save_frames(directory,
                           [np.random.default_rng(1).permutation(read_points(file)) for file in street])
    compare_with_faiss("street, shuffled", shuffled, [DESIGNS[3], DESIGNS[-1]])
    compare_with_faiss("uniform, 3-D",
                       generate_frames(directory, "uniform", [["points=200000"], ["points=20000"]]),
                       [DESIGNS[1]])
    for dimensions, k in ((6, 8), (16, 32)):
        sizes = [[f"dimensions={dimensions}", f"points={points}"] for points in (100000, 8000)]
        compare_with_faiss(f"uniform, {dimensions}-D, k = {k}",
                           generate_frames(directory, "uniform", sizes), [BITNN_8_BIT], k)
    images = [np.frombuffer(gzip.decompress((FASHION_MNIST / f"{name}-images-idx3-ubyte.gz").read_bytes()),
                            np.uint8, offset=16).reshape(-1, 784) for name in ("train", "t10k")]
    compare_with_faiss("Fashion-MNIST, 784-D", save_frames(directory, [images[0], images[1][:2000]]),
                       [BITNN_8_BIT])


def main() -> None:
    faiss.omp_set_num_threads(1)
    threadpool_limits(1)
    data = get_data_directory()
    if data is None:
        print("KITTI and small_gicp: skipped, NEARSIM_DATA is not set")
    else:
        compare_with_faiss("KITTI", [data / "points/kitti/000000.bin", data / "points/kitti/000001.bin"],
                           DESIGNS)
        scans = data / "points/small_gicp"
        compare_with_faiss("small_gicp", [scans / "target.ply", scans / "source.ply"],
                           [DESIGNS[0], DESIGNS[-1]])
    with tempfile.TemporaryDirectory() as scratch:
        compare_generated(Path(scratch))


if __name__ == "__main__":
    main()
