"""Compares each IP block on a third-party memory with DMI against `nearsim run` on the same data."""
import gzip
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from harness import COMMAND, ROOT, run_nearsim

PROGRAM = COMMAND.parent / "library_run"
IMAGES = Path("/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz")
REPEATS = 7


class CpuUtilization:
    """Child process CPU time / wall time since construction. The ratio is 1 on an idle machine."""

    def __init__(self) -> None:
        self.cpu, self.wall = self.get_child_cpu_seconds(), time.perf_counter()

    @staticmethod
    def get_child_cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def scale_seconds(self, seconds: float) -> float:
        return seconds * (self.get_child_cpu_seconds() - self.cpu) / (time.perf_counter() - self.wall)


def compare_with_command(design: str, case: str, settings: list[str], files: list[Path],
                         counter: str) -> None:
    command_seconds, block_seconds = [], []
    for _ in range(REPEATS):
        utilization = CpuUtilization()
        summary = run_nearsim(f"{design}.yaml", [*settings, "verify=off"], repeats=1)[1]
        command_seconds.append(utilization.scale_seconds(summary["host"]["simulate_s"]))
        utilization = CpuUtilization()
        result = subprocess.run([str(PROGRAM), design, *map(str, files)], check=True, capture_output=True,
                                text=True)
        seconds, cycles = result.stdout.split()
        block_seconds.append(utilization.scale_seconds(float(seconds)))
    if int(cycles) != summary["counters"][counter]:
        raise SystemExit(f"{design}: cycle count mismatch: IP block {cycles}, "
                         f"nearsim run {summary['counters'][counter]}")
    print(f"{design + ', ' + case:<32} command {median(command_seconds):7.3f} s   "
          f"IP block {median(block_seconds):7.3f} s   "
          f"{median(block_seconds) / median(command_seconds):5.2f}x as long", flush=True)


def benchmark_knn(directory: Path) -> None:
    frames = []
    for frame in range(2):
        file = directory / f"frame{frame}.npy"
        subprocess.run([str(COMMAND), "generate", "lidar", "--out", str(file), "--set", f"frame={frame}"],
                       check=True, capture_output=True)
        frames.append(np.load(file)[:, :3].astype(np.float64))
    low, extent = np.vstack(frames).min(axis=0), np.ptp(np.vstack(frames), axis=0).max()
    # `nearsim run` does not requantise integer coordinates that fit in `bits`.
    points = [np.rint((frame - low) / extent * 65535).astype(np.uint32) for frame in frames]
    for design, references, queries in [("bitnn", None, 10000), ("specnn", None, 10000),
                                        ("knn-fast", None, None), ("bitnn", 1000, None)]:
        files = [directory / "reference", directory / "queries"]
        selected = [points[0][:references], points[1][:queries]]
        for file, rows in zip(files, selected):
            rows.tofile(file)
            np.save(file, rows)
        compare_with_command(design, f"{len(selected[0])} x {len(selected[1])}",
                             [f"data.{file.name}={{path: {file}.npy}}" for file in files], files,
                             "job_cycles")


def benchmark_classifiers(directory: Path) -> None:
    images = np.frombuffer(gzip.decompress(IMAGES.read_bytes()), np.uint8, offset=16)
    images.astype(np.float32).tofile(directory / "samples")
    for design in ("hdc", "distrihd", "paap-hd"):
        extra_settings = ["baselines=false"] if design == "paap-hd" else []
        out = directory / design
        training = ["data.train.limit=2000", "data.test.limit=1", "verify=off", *extra_settings]
        subprocess.run([str(COMMAND), "run", str(ROOT / "scenarios" / f"{design}.yaml"), "--out", str(out),
                        *(f"--set={setting}" for setting in training)], check=True, capture_output=True)
        compare_with_command(design, "10000 images", [f"model.load={out / 'model.json'}", *extra_settings],
                             [out / "model.bin", directory / "samples"], "inference_cycles")


def main() -> None:
    subprocess.run(["cmake", "--build", str(COMMAND.parent), "--target", PROGRAM.name], check=True,
                   stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as directory:
        benchmark_knn(Path(directory))
        benchmark_classifiers(Path(directory))


if __name__ == "__main__":
    main()
