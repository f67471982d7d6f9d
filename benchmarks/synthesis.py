"""Compares nearsim's area and maximum clock formulas with synthesis on OSU 180 nm cells, scaled to 45 nm."""
import argparse

from synthesis_designs import DESIGNS, HELD_OUT_COUNT
from synthesis_fit import COLUMNS, estimate_metrics, fit_costs
from synthesis_flow import synthesise_design

TOLERANCE = 0.15


def print_fitted_costs() -> None:
    costs = fit_costs([(design, synthesise_design(design))
                       for designs in DESIGNS.values() for design in designs[:-HELD_OUT_COUNT]])
    for name, cost in costs.items():
        print(f"{name}:")
        for column in filter(cost.__contains__, COLUMNS):
            print(f"  {column}: [{', '.join(f'{value:.4g}' for value in cost[column])}]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blocks", nargs="*", default=list(DESIGNS), help=", ".join(DESIGNS))
    parser.add_argument("--fit", action="store_true", help="print the fitted logic costs for 45nm_hp.yaml")
    parser.add_argument("--sizes", choices=["all", "fitted", "quick"], default="all",
                        help="design sizes to synthesise; quick is the smallest held-out size")
    arguments = parser.parse_args()
    if not set(arguments.blocks) <= set(DESIGNS):
        parser.error("unknown block; expected one of: " + ", ".join(DESIGNS))
    if arguments.fit:
        print_fitted_costs()
        return
    size_slices = {"all": slice(None), "fitted": slice(-HELD_OUT_COUNT),
                   "quick": slice(-HELD_OUT_COUNT, 1 - HELD_OUT_COUNT)}
    out_of_tolerance = False
    for block in arguments.blocks:
        for design in DESIGNS[block][size_slices[arguments.sizes]]:
            held_out = design in DESIGNS[block][-HELD_OUT_COUNT:]
            area, period = synthesise_design(design)
            model_area, model_period = estimate_metrics(design, {})
            out_of_tolerance |= held_out and abs(model_area / area - 1) > TOLERANCE
            print(f"{block:<17}{'held out' if held_out else 'fitted':<9}{design.size:<28}"
                  f"{area:7.0f} um2, formula {model_area / area - 1:+6.1%};"
                  f"{1000 / period:6.0f} MHz, formula {period / model_period - 1:+6.1%}", flush=True)
    if out_of_tolerance:
        raise SystemExit(f"an area formula deviates from synthesis by more than {TOLERANCE:.0%}")


if __name__ == "__main__":
    main()
