"""Runs every kNN design on the three real data sets and prints the tables of docs/knn-fast.md."""
from typing import Any

from harness import get_data_directory, run_nearsim

DATA = {
    "specnn": ("specnn/reference.csv", "specnn/queries.csv"),
    "small_gicp": ("small_gicp/target.ply", "small_gicp/source.ply"),
    "KITTI": ("kitti/000000.bin", "kitti/000001.bin"),
}
SPECNN = "threshold.running_mean={window: 10, multiplier: 2}"
INTERVAL, TREE, KD = "array.bound=interval", "skip.type=box_tree", "index.order=kd"
PARALLEL = "array.type=parallel_array"
EQUAL_AREA = [PARALLEL, "array.lanes=40"]
DDR4, TILES = "memory.preset=ddr4_2400", "controller.dataflow=tiles_outermost"

# (name, scenario, settings relative to `hardware`). The first design of each list is its baseline.
Design = tuple[str, str, list[str]]
IDEAL_MEMORY_DESIGNS: list[Design] = [
    ("SpecNN (baseline)", "bitnn.yaml", [SPECNN]),
    ("interval bound", "bitnn.yaml", [INTERVAL]),
    ("interval, refilling lanes", "bitnn.yaml", [INTERVAL, "array.type=refill_array"]),
    ("40 parallel lanes", "bitnn.yaml", EQUAL_AREA),
    ("Morton, prefixes", "bitnn.yaml", [INTERVAL, "index.order=morton", "skip.type=prefix_filter"]),
    ("file order, tree", "bitnn.yaml", [INTERVAL, TREE]),
    ("Morton, tree", "bitnn.yaml", [INTERVAL, TREE, "index.order=morton"]),
    ("kd, tree", "bitnn.yaml", [INTERVAL, TREE, KD]),
    ("kd, tree, sorted queries", "bitnn.yaml", [INTERVAL, TREE, KD, "index.query_order=morton"]),
    ("kd, tree, 40 parallel lanes", "bitnn.yaml", [*EQUAL_AREA, TREE, KD]),
    ("`knn-fast.yaml`", "knn-fast.yaml", []),
]
DDR4_DESIGNS: list[Design] = [
    ("SpecNN, tiles outermost (baseline)", "bitnn.yaml", [DDR4, SPECNN, TILES]),
    ("SpecNN, queries outermost", "bitnn.yaml", [DDR4, SPECNN]),
    ("kd, tree", "bitnn.yaml", [DDR4, INTERVAL, TREE, KD]),
    ("`knn-fast.yaml`", "knn-fast.yaml", [DDR4]),
]


def print_table(title: str, common_settings: list[str], designs: list[Design]) -> None:
    print(f"\n{title}\n\n| design | cycles | gain | dynamic nJ | all nJ | mm² | recall | run s |")
    print("|---" * 8 + "|")
    baseline: dict[str, Any] = {}
    for name, scenario, hardware in designs:
        settings = common_settings + [f"hardware.{key}"
                                      for key in ["threshold.previous_knn=true", *hardware]]
        seconds, summary = run_nearsim(scenario, settings, repeats=1)
        baseline = baseline or summary
        queries = summary["data"]["queries"]
        print(f"| {name} | {summary['cycles'] / queries:,.0f} "
              f"| {baseline['cycles'] / summary['cycles']:.1f}× "
              f"| {summary['dynamic_energy_pj'] / queries / 1e3:,.1f} "
              f"| {summary['energy_pj'] / queries / 1e3:,.0f} | {summary['area_mm2']:.2f} "
              f"| {summary['metrics']['recall']:.3f} | {seconds:.1f} |", flush=True)


def main() -> None:
    directory = get_data_directory()
    if directory is None:
        print("kNN designs: skipped, NEARSIM_DATA is not set")
        return
    files = {name: [f"data.reference.path={directory}/points/{pair[0]}",
                    f"data.queries.path={directory}/points/{pair[1]}"] for name, pair in DATA.items()}
    for name, data in files.items():
        print_table(f"{name}, ideal memory", data, IDEAL_MEMORY_DESIGNS)
    print_table("KITTI, DDR4 and a 256 KiB scratchpad", files["KITTI"], DDR4_DESIGNS)
    print_table("KITTI, ideal memory, 45nm_lstp", files["KITTI"] + ["technology=45nm_lstp"],
                [IDEAL_MEMORY_DESIGNS[0], IDEAL_MEMORY_DESIGNS[7], IDEAL_MEMORY_DESIGNS[-1]])


if __name__ == "__main__":
    main()
