"""Checks that each source of a compile_commands.json compiles on its own, outside its unity group.

Usage: check_standalone.py BUILD_DIRECTORY COMPILER [FLAG...]

Parsing the large third-party headers dominates the time. Each source therefore gets a precompiled header
of those that it includes anyway, which cannot hide a missing include.
"""
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LARGE_HEADERS = ("filesystem", "systemc", "tlm", "fmt/format.h", "nlohmann/json.hpp", "gmock/gmock.h")
BUILD_DIRECTORY = Path(sys.argv[1])
COMPILER = sys.argv[2:]


def get_include_flags(command: str) -> list[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-isystem", "-DNEARSIM"))]


def find_large_headers(arguments: list[str]) -> tuple[str, ...]:
    paths = subprocess.run([*COMPILER, "-M", *arguments], stdout=subprocess.PIPE, text=True,
                           check=True).stdout.split()
    return tuple(name for name in LARGE_HEADERS if any(path.endswith("/" + name) for path in paths))


def precompile_headers(names: tuple[str, ...]) -> str:
    header = BUILD_DIRECTORY / ("large_" + "".join(str(LARGE_HEADERS.index(name)) for name in names) + ".h")
    header.write_text("".join(f"#include <{name}>\n" for name in names))
    subprocess.run([*COMPILER, "-xc++-header", "-fpch-instantiate-templates", header, "-o", f"{header}.pch"],
                   check=True)
    return f"{header}.pch"


def check_syntax(arguments: list[str], precompiled_header: str) -> bool:
    command = [*COMPILER, "-fsyntax-only", "-include-pch", precompiled_header, *arguments]
    return subprocess.run(command, check=False).returncode == 0


def main() -> int:
    entries = json.loads((BUILD_DIRECTORY / "compile_commands.json").read_text())
    sources = [[*get_include_flags(entry["command"]), entry["file"]] for entry in entries]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        header_sets = list(pool.map(find_large_headers, sources))
        distinct_sets = list(set(header_sets))
        precompiled = dict(zip(distinct_sets, pool.map(precompile_headers, distinct_sets)))
        results = list(pool.map(check_syntax, sources, map(precompiled.__getitem__, header_sets)))
    print(f"{sum(results)} of {len(results)} sources compile on their own", file=sys.stderr)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
