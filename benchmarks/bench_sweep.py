"""Times a 1,000-point sweep of SpecNN's data on one core, on two, and as a loop of `nearsim run`."""
import csv
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from harness import COMMAND, ROOT, get_data_directory

GRID = {"k": [1, 2, 4, 8, 16], "hardware.array.lanes": [16, 32, 64, 128, 256],
        "hardware.array.bits": [12, 14, 16, 18],
        "hardware.threshold.running_mean.multiplier": [1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8]}
LOOP_STRIDE = 11


def time_commands(commands: list[list[str]]) -> tuple[float, float]:
    """Returns wall and CPU seconds. A sweep waits for its workers, so their CPU time is included."""
    def get_child_cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    wall, cpu_start = time.perf_counter(), get_child_cpu_seconds()
    for command in commands:
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(result.stderr)
    return time.perf_counter() - wall, get_child_cpu_seconds() - cpu_start


def make_command(subcommand: str, out: Path, settings: list[str], *flags: str) -> list[str]:
    arguments = [argument for setting in settings for argument in ("--set", setting)]
    return [str(COMMAND), subcommand, str(ROOT / "scenarios/specnn.yaml"), "--out", str(out),
            *flags, *arguments]


def main() -> None:
    directory = get_data_directory()
    if directory is None:
        print("sweep: skipped, NEARSIM_DATA is not set")
        return
    data = [f"data.{name}.path={directory}/points/specnn/{name}.csv" for name in ("reference", "queries")]
    grid = f"sweep.grid={GRID}"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        times = [time_commands([make_command("sweep", out / jobs, [*data, grid], "--jobs", jobs)])
                 for jobs in "12"]
        with open(out / "1/sweep.csv") as table:
            rows = list(csv.DictReader(table))
        for jobs, (wall, cpu) in enumerate(times, 1):
            print(f"{len(rows)} points, --jobs {jobs}: {wall:6.2f} s, {cpu:6.2f} CPU s")
        tables_equal = (out / "1/sweep.csv").read_bytes() == (out / "2/sweep.csv").read_bytes()
        print(f"speedup on two cores: {times[0][0] / times[1][0]:.2f}x; the tables are",
              "equal" if tables_equal else "DIFFERENT")

        # With 16 references and one query, the run time is almost entirely overhead.
        tiny = [*data, "data.reference.limit=16", "data.queries.limit=1", grid]
        _, cpu = time_commands([make_command("sweep", out / "tiny", tiny, "--jobs", "1")])
        print(f"overhead per point (minimal workload): {1e3 * cpu / len(rows):.1f} CPU ms")

        loop = [make_command("run", out / "run", data + [f"{key}={row[key]}" for key in GRID], "--force",
                             "--threads", "1") for row in rows[::LOOP_STRIDE]]
        loop_seconds, sweep_seconds = time_commands(loop)[1] / len(loop), times[0][1] / len(rows)
        print(f"per point: sweep {1e3 * sweep_seconds:.1f} CPU ms, "
              f"loop of `nearsim run` {1e3 * loop_seconds:.1f}, "
              f"{loop_seconds / sweep_seconds:.2f}x")


if __name__ == "__main__":
    main()
