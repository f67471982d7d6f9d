#!/usr/bin/env bash
# check.sh PROGRAM: the block, the policy and the pipeline each work in a run, a sweep and a report.
set -euo pipefail
custom=$1
here=$(cd "$(dirname "$0")" && pwd)
out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
trap 'echo "check.sh: line $LINENO failed" >&2' ERR

# The second point of each sweep must take fewer cycles than the first.
check() {
    local name=$1 counter=$2 price=$3
    "$custom" run "$here/$name.yaml" --set links.check=true --out "$out/$name"
    grep -E "\"$counter\": [1-9]" "$out/$name/summary.json"
    grep "\"$price\": \"An example" "$out/$name/summary.json"
    "$custom" run "$out/$name/scenario.yaml" --out "$out/$name-again" >/dev/null
    cmp "$out/$name/energy.csv" "$out/$name-again/energy.csv"
    "$custom" report "$out/$name"
    grep -q "$price" "$out/$name/report.html"

    "$custom" sweep "$here/$name.yaml" --out "$out/$name-sweep"
    awk -F, 'NR == 1 { for (i = 1; i <= NF; ++i) if ($i == "cycles") at = i }
             { cycles[NR] = $at } END { exit !(NR == 3 && cycles[3] > 0 && cycles[3] < cycles[2]) }' \
        "$out/$name-sweep/sweep.csv"
    "$custom" report "$out/$name-sweep"
}

check block refresh_wait_cycles edram_word
check policy overtakes request_ranker
check pipeline compare_cycles radius_lane
for name in edram reads_first radius; do "$custom" describe "$name"; done
