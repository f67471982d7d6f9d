"""Yosys and ABC on the OSU 180 nm cells, with the results scaled to 45 nm."""
import hashlib
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from harness import COMMAND, ROOT
from synthesis_designs import Design

LIBERTY_FILE = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
SCALE_FACTOR = 45 / 180
# ABC reports combinational delay only. This is the approximate clock-to-Q plus setup time of a flip-flop.
FLOP_NS = 0.35
ABC_SCRIPT = "+strash;&get,-n;&dch;&nf;&put;buffer,-p;upsize;dnsize;stime,-p"


class SynthesisMetrics(NamedTuple):
    area_um2: float
    delay_ns: float


def get_cell_area(name: str) -> float:
    area = float(re.findall(rf"cell \({name}\).*?area : ([\d.]+)", LIBERTY_FILE.read_text(), re.S)[0])
    return area * SCALE_FACTOR ** 2


def find_sources(module: str) -> set[Path]:
    source = ROOT / "rtl" / f"nearsim_{module}.sv"
    submodules = re.findall(r"^(?: +|`define NEARSIM_BDU )nearsim_(\w+)", source.read_text(), re.M)
    return {source}.union(*map(find_sources, submodules))


def synthesise_design(design: Design) -> SynthesisMetrics:
    """Yosys logs are cached in the build directory, keyed by the RTL sources and the script."""
    top, sources = "nearsim_" + design.module, sorted(find_sources(design.module))
    values = " ".join(f"-set {name} {value}" for name, value in design.parameters.items())
    # An unmapped memory has no area, and timing paths end at its ports.
    memories = "" if design.table[0] else "memory_map; opt -full; "
    script = (f"chparam {values} {top}; hierarchy -top {top}; blackbox *nearsim_code_store*; "
              f"synth -flatten -run coarse:fine; opt -fast -full; {memories}techmap; opt -fast; "
              f"dfflibmap -liberty {LIBERTY_FILE}; abc -liberty {LIBERTY_FILE} -script {ABC_SCRIPT}; "
              f"opt_clean; stat -liberty {LIBERTY_FILE}")
    key = hashlib.sha256((script + "".join(path.read_text() for path in sources)).encode()).hexdigest()
    log = COMMAND.parent / "synth" / f"{design.module}-{key[:12]}.log"
    if not log.exists():
        result = subprocess.run(["yosys", "-f", "verilog -sv", "-p", script, *map(str, sources)],
                                capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(result.stdout[-2000:] + result.stderr)
        log.parent.mkdir(exist_ok=True)
        log.write_text(result.stdout)
    area = float(re.findall(r"Chip area for (?:top )?module .*: ([\d.]+)", log.read_text())[-1])
    logic_ps = float(re.findall(r"Delay *= *([\d.]+) ps", log.read_text())[-1])
    return SynthesisMetrics(area * SCALE_FACTOR ** 2, (logic_ps / 1000 + FLOP_NS) * SCALE_FACTOR)
