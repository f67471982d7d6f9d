"""The designs to synthesise. Each has RTL module parameters and a scenario with the equivalent block."""
from typing import NamedTuple


class Design(NamedTuple):
    size: str
    module: str
    parameters: dict[str, int]
    scenario: str
    settings: list[str]
    block: str  # block name in summary.json
    table: tuple[int, int] = (0, 0)  # (features, classes) of a classifier, whose RTL arrays are SRAM


def ceil_log2(count: int) -> int:
    return (count - 1).bit_length()


def compute_index_width(count: int) -> int:
    return max(1, ceil_log2(count))


def make_knn_design(kind: str, lanes: int, k: int, bits: int, dimensions: int, index_bits: int,
                    window: int) -> Design:
    points = f"{{generate: {{kind: uniform, dimensions: {dimensions}, points: %d}}}}"
    bound = "interval" if kind == "interval" else "truncated"
    settings = [f"k={k}", "data.reference=" + points % 2 ** index_bits, "data.queries=" + points % 1,
                f"hardware.threshold.running_mean.window={window}",
                f"hardware.array={{lanes: {lanes}, bits: {bits}, bound: {bound}}}"]
    shape = {"BITS": bits, "DIMENSIONS": dimensions, "INDEX_BITS": index_bits}
    distance = 2 * bits + ceil_log2(dimensions)
    size, parameters = {
        "topk": (f"k {k}", {"K": k, "DISTANCE_BITS": distance, "INDEX_BITS": index_bits}),
        "previous_knn": (f"k {k}", {"K": k, **shape}),
        "running_mean": (f"window {window}", {"DISTANCE_BITS": distance, "WINDOW": window}),
    }.get(kind, (f"{lanes} lanes", {"LANES": lanes, "INTERVAL": int(kind == "interval"), **shape}))
    module, block = ("bdu_array", "array") if kind == bound else (kind, kind)
    return Design(f"{size}, {dimensions} × {bits} bits", module, parameters, "specnn.yaml", settings, block)


def make_distrihd_design(kind: str, side: int, field: int, stride: int, lanes: int, patterns: int, rows: int,
                         address_bits: int, classes: int) -> Design:
    settings = [f"model={{budget: 0, pool: 1, field: {field}, stride: {stride}, thresholds: [40, 120, 200], "
                f"patterns: {patterns}, rows: {rows}, address_bits: {address_bits}, "
                f"sparse: {str(kind == 'sparse_votes').lower()}}}",
                "training.engine=host", f"hardware.encoder.pattern_lanes={lanes}"]
    parameters = {"PATTERNS": patterns, "ROWS": rows, "ADDRESS_BITS": address_bits, "LANES": lanes,
                  "STEP_BITS": compute_index_width(-(-patterns // lanes))}
    if kind == "encoder":
        parameters |= {"HEIGHT": side, "WIDTH": side, "LEVELS": 3, "FIELD": field, "STRIDE": stride,
                       "LANE_BITS": compute_index_width(lanes), "TOP_BITS": compute_index_width(3 * side),
                       "ACROSS_BITS": compute_index_width((side - field) // stride + 1),
                       "TAP_BITS": compute_index_width(field ** 2)}
        return Design(f"{lanes} lanes, {rows * address_bits} taps of {field} × {field}", "address_encoder",
                      parameters, "distrihd.yaml", settings, "encoder", (side ** 2, classes))
    parameters |= {"CLASSES": classes, "SPARSE": int(kind == "sparse_votes"),
                   "BANK_BITS": compute_index_width(lanes * rows)}
    return Design(f"{lanes} × {rows} banks, {classes} classes", "vote_memory", parameters, "distrihd.yaml",
                  settings, "votes", (side ** 2, classes))


def make_search_design(kind: str, lanes: int, dimensions: int) -> Design:
    settings = [f"model={{dimensions: {dimensions}, precision: {'int8' if kind == 'int8' else 'binary'}}}",
                "training={engine: host, epochs: 0}", f"hardware.search.lanes={lanes}"]
    parameters = {"INT8": int(kind == "int8"), "DIMENSIONS": dimensions, "CLASSES": 4, "LANES": lanes}
    return Design(f"{lanes} lanes of {dimensions}", "associative_memory", parameters, "hdc.yaml", settings,
                  "search", (8, 4))


PAAP_SETTINGS = ["model.dimensions=64", "baselines=false", "gate={rule: share, share: 0.5}"]


def make_margin_design(kind: str, classes: int) -> Design:
    return Design(f"{classes} classes", kind, {"CLASS_BITS": compute_index_width(classes)}, "paap-hd.yaml",
                  PAAP_SETTINGS, kind,
                  (8, classes))


def make_hdc_predictor_design(kind: str, lanes: int, inputs: int, features: int, dimensions: int) -> Design:
    settings = ["hardware.predictor=hdc", f"hardware.hdc_predictor={{vector_bits: {dimensions}, "
                f"vector_levels: 4, vector_lanes: {lanes}, input_lanes: {inputs}}}"]
    parameters = {"FEATURES": features, "DIMENSIONS": dimensions, "LEVEL_BITS": 2, "LANES": lanes,
                  "INPUTS": inputs, "SLICE_BITS": compute_index_width(-(-dimensions // lanes)),
                  "ROW_BITS": compute_index_width(features)}
    return Design(f"{lanes} lanes × {inputs} inputs", kind, parameters, "paap-hd.yaml",
                  PAAP_SETTINGS + settings, kind,
                  (features, 4))


KNN_SIZES = [(4, 4, 8, 3, 10, 4), (8, 8, 12, 2, 12, 10), (6, 3, 10, 4, 8, 6), (12, 12, 16, 3, 14, 16)]
DISTRIHD_SIZES = [(10, 4, 2, 2, 24, 1, 4, 4), (14, 6, 1, 4, 100, 2, 6, 8),
                  (12, 5, 1, 3, 60, 2, 5, 6), (28, 8, 2, 4, 208, 1, 5, 10)]
MEAN_SIZES = KNN_SIZES + [(4, 4, 9, 2, 8, 7), (4, 4, 16, 3, 8, 10)]
VOTE_SIZES = DISTRIHD_SIZES + [(12, 5, 1, 6, 150, 1, 4, 5), (14, 6, 1, 8, 120, 3, 5, 10)]

# The last two sizes of each block are held out for validation: no formula or cost was fitted to them.
HELD_OUT_COUNT = 2
DESIGNS = {
    **{kind: [make_knn_design(kind, *size) for size in KNN_SIZES]
       for kind in ["truncated", "interval", "topk", "previous_knn"]},
    "running_mean": [make_knn_design("running_mean", *size) for size in MEAN_SIZES],
    "encoder": [make_distrihd_design("encoder", *size) for size in DISTRIHD_SIZES],
    "votes": [make_distrihd_design("votes", *size) for size in VOTE_SIZES],
    "sparse_votes": [make_distrihd_design("sparse_votes", *size) for size in DISTRIHD_SIZES],
    "hamming": [make_search_design("hamming", *size)
                for size in [(32, 256), (128, 2000), (80, 500), (256, 10000)]],
    "int8": [make_search_design("int8", *size) for size in [(4, 64), (8, 256), (6, 100), (16, 1000)]],
    "margin_predictor": [make_margin_design("margin_predictor", classes) for classes in [3, 16, 6, 26]],
    "hdc_predictor": [make_hdc_predictor_design("hdc_predictor", *size)
                      for size in [(8, 2, 20, 64), (24, 4, 60, 200), (16, 3, 30, 100), (32, 8, 200, 500)]],
}
