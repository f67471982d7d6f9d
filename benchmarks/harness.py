"""Shared benchmark helpers: running nearsim, timing, and printing a speedup."""
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Optional

ROOT = Path(__file__).resolve().parents[1]
COMMAND = Path(os.environ.get("NEARSIM_COMMAND", ROOT / "build" / "nearsim"))
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")


def get_data_directory() -> Optional[Path]:
    directory = os.environ.get("NEARSIM_DATA")
    return Path(directory).resolve() if directory else None


def measure_min_seconds(function: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def run_nearsim(scenario: str, settings: list[str], repeats: int = 3, threads: int = 1,
                flags: tuple[str, ...] = ()) -> tuple[float, dict[str, Any]]:
    """Returns the minimum wall time of the process over `repeats` runs, and the last summary."""
    with tempfile.TemporaryDirectory() as output_directory:
        command = [str(COMMAND), "run", str(ROOT / "scenarios" / scenario), "--out", output_directory,
                   "--force", "--threads", str(threads), *flags]
        for setting in settings:
            command += ["--set", setting]

        def run_command() -> None:
            result = subprocess.run(command, capture_output=True, text=True)
            if result.returncode != 0:
                raise SystemExit(result.stderr)

        seconds = measure_min_seconds(run_command, repeats)
        return seconds, json.loads((Path(output_directory) / "summary.json").read_text())


def print_ratio(case: str, nearsim_seconds: float, peer_name: str, peer_seconds: float,
                note: str = "") -> None:
    print(f"{case:<52} nearsim {nearsim_seconds:7.3f} s   {peer_name} {peer_seconds:7.3f} s   "
          f"{peer_seconds / nearsim_seconds:6.2f}x  {note}", flush=True)
