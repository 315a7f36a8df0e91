#!/bin/bash
# Times whole `dynasweep run` commands. Usage: bench/runs.sh BUILD [regimes] [architectures] [million] [start] [simulation]
set -euo pipefail
build=$(realpath "$1")
shift
(($# > 0)) || set -- regimes architectures million start simulation
program=$build/dynasweep
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mpirun=(mpirun --allow-run-as-root)

seconds() {
  local start=$EPOCHREALTIME
  "$@" >log 2>&1 || { cat log >&2 && return 1; }
  awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.3f", end - start }'
}
fresh_run() { rm -f a.h5 && seconds "$@" "$program" run study.yaml -o a.h5; }
ratio() { awk -v a="$1" -v b="$2" -v digits="${3:-2}" 'BEGIN { printf "%.*f", digits, a / b }'; }
row() { printf '%-52s %s\n' "$1" "$2"; }

speed_up() {
  local one two
  one=$(fresh_run "${mpirun[@]}" -n 1)
  two=$(fresh_run "${mpirun[@]}" -n 2)
  row "$1: 1 rank, 2 ranks" "$one s, $two s: $(ratio "$one" "$two") times as fast"
}

regime_study() {
  cat >study.yaml <<YAML
system: dynamo
parameters: {R: {from: 0.2, to: 8, count: $1}, Pm: {from: 0.5, to: 2, count: $1}}
initial: [0.8, 0.8, 0.01, 0.01]
jobs: [{kind: regime, t_end: 1e4}]
YAML
}

architecture_study() {
  cat >study.yaml <<YAML
system: dynamo
parameters: {R: [3, 4, 5]}
initial: [[0.8, 0.8, 0.01, 0.01], [0.9, 0.9, 0.01, 0.01]]
jobs:
  - {kind: ffnn, hidden: [[16], [20], [24, 12], [32, 16]], repeats: $1}
  - {kind: lenn, neurons: 10, t_end: 100, repeats: $1}
YAML
}

trivial_study() {
  cat >study.yaml <<YAML
system: lorenz
parameters: {rho: {from: 1, to: $1, step: 1}, sigma: {from: 1, to: $2, step: 1}}
initial: [1, 1, 1]
jobs: [{kind: orbit, t_end: 1e-6, samples: 2, keep: []}]
YAML
}

# The most that either of two ranks holds, in bytes.
peak_memory() {
  "${mpirun[@]}" -n 2 /usr/bin/time --append --output peaks --format %M "$program" run study.yaml -o a.h5 2>log
  sort -n peaks | awk 'END { print $1 * 1024 }'
  rm peaks
}

million() {
  local tenth whole small large extended
  trivial_study 100 1000
  tenth=$(fresh_run)
  small=$(rm a.h5 && peak_memory)
  trivial_study 1000 1000
  whole=$(fresh_run)
  row "a million trivial tasks, without mpirun" "$whole s: $(ratio 1e6 "$whole" 0) a second"
  row "  against a tenth of them" "$(ratio "$whole" "$tenth") times as long"
  whole=$(fresh_run "${mpirun[@]}" -n 2)
  row "  on 2 ranks" "$whole s: $(ratio 1e6 "$whole" 0) a second"
  row "  resumed when complete" "$(seconds "$program" run study.yaml -o a.h5) s"
  row "  status" "$(seconds "$program" status a.h5) s"
  large=$(rm a.h5 && peak_memory)
  row "  peak memory of a rank, over a million" "$(ratio "$large" 1e6 1) bytes a task"
  row "  its growth from a tenth of them" "$(ratio $((large - small)) 9e5 1) bytes a task"
  trivial_study 1000 1001
  row "  extended by a thousand" "$(seconds "$program" run study.yaml -o a.h5) s"
  trivial_study 1000 1002
  extended=$(peak_memory)
  row "  growth of memory while extending" "$(ratio $((extended - small)) 9e5 1) bytes a task"
}

for part in "$@"; do
  case $part in
    regimes) regime_study 150 && speed_up "a regime map of 22,500 points" ;;
    architectures) architecture_study 2 && speed_up "60 FFNN and LENN fits" ;;
    million) million ;;
    start)
      trivial_study 1 1
      row "one task, without mpirun (median of 11)" "$(for _ in {1..11}; do fresh_run && echo; done | sort -n | sed -n 6p) s"
      ;;
    simulation)
      regime_study 24 && fresh_run "${mpirun[@]}" -n 2 >/dev/null && mv a.h5 regimes.h5
      architecture_study 1 && fresh_run "${mpirun[@]}" -n 2 >/dev/null
      "${mpirun[@]}" -n 2 --mca btl tcp,self --mca btl_tcp_if_include lo "$build/bench/scheduler" regimes.h5 a.h5
      ;;
    *) echo "unknown part '$part'" >&2 && exit 2 ;;
  esac
done
