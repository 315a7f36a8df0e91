#!/bin/bash
# Times table, export, plot and report on a regime map of a million tasks.
# Usage: bench/report.sh BUILD_FOLDER [POINTS_A_SIDE]
set -euo pipefail
program=$(realpath "$1")/dynasweep
side=${2:-1000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The horizon is tiny, since only the size of the archive matters here.
cat > map.yaml <<STUDY
system: dynamo
parameters:
  R: {from: 1.5, to: 6, count: $side}
initial: {x: {from: 0.1, to: 1.3, count: $side}, p: x, X: 0.01, P: 0.01}
jobs:
  - {kind: regime, t_end: 1, exponents: 1}
STUDY
"$program" run map.yaml -o map.h5 2> run.log

# measure TITLE OUTPUT_FILE ARGUMENTS...: the best of two runs.
measure() {
  local title=$1 output=$2 best='' start milliseconds
  shift 2
  for _ in 1 2; do
    rm -f "$output"
    start=$(date +%s%N)
    "$program" "$@" > stdout 2> stderr || { cat stderr >&2; exit 1; }
    milliseconds=$((($(date +%s%N) - start) / 1000000))
    if [[ -z $best ]] || ((milliseconds < best)); then best=$milliseconds; fi
  done
  printf '%-28s %8d %10d\n' "$title" "$best" $((($(stat -c %s "$output") + 999) / 1000))
}

printf '%-28s %8s %10s\n' "$((side * side)) tasks" ms 'output kB'
measure 'table' stdout table map.h5
measure 'table --by R --metric' stdout table map.h5 --by R --metric lyapunov_1
measure 'export' stdout export map.h5
measure 'plot map' map.png plot map.h5 map -o map.png
measure 'plot map --metric' map.png plot map.h5 map --metric lyapunov_1 -o map.png
measure 'report' map.html report map.h5 -o map.html
