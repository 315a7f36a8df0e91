#!/bin/bash
# Sets what `dynasweep check` estimates beside what a run on one core takes. Usage: bench/estimates.sh BUILD [STUDY...]
set -euo pipefail
program=$(realpath "$1")/dynasweep
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

range() { echo "{from: $1, to: $2, count: $3}"; }
dynamo() { echo "system: dynamo, parameters: {R: $(range "$1" "$2" "$3")}, initial: {x: $(range "$4" "$5" "$3"), p: x, X: 0.01, P: 0.01}"; }
rossler() { echo "system: rossler, parameters: {a: $(range "$1" "$2" "$3"), c: $(range 2 14 "$3")}"; }
henon_heiles() {
  echo "system: {equations: {x: u, y: v, u: -x - 2*x*y, v: -y - x^2 + y^2}},
        initial: {x: 0, v: 0, y: $(range -2 2 "$1"), u: $(range 0 "$2" "$1")}"
}
declare -A studies=(
  [rossler]="$(rossler 0.1 0.3 40), jobs: [{kind: regime}]"
  [lorenz]="system: lorenz, parameters: {rho: $(range 0.5 250 60), sigma: $(range 2 20 60)}, jobs: [{kind: regime}]"
  [dynamo]="$(dynamo 1.5 6 40 0.1 1.3), jobs: [{kind: regime}]"
  [rossler-escapes]="$(rossler 0.36 1.5 120), jobs: [{kind: regime}]"
  [dynamo-escapes]="$(dynamo 0.1 8 150 1 8), jobs: [{kind: regime}]"
  [rossler-escapes-long]="$(rossler 0.5 1.5 100), jobs: [{kind: regime, t_end: 1e5, exponents: 1}]"
  [rossler-all-escape]="$(rossler 1 2 150), jobs: [{kind: orbit, t_end: 1e6}]"
  [dynamo-escapes-long]="$(dynamo 1 8 40 0.8 4), jobs: [{kind: regime, t_end: 2e5, exponents: 1}]"
  [henon-heiles]="$(henon_heiles 60 4), jobs: [{kind: orbit, t_end: 5e4, samples: 2, escape_radius: 10}]"
)
(($# > 0)) || mapfile -t all < <(printf '%s\n' "${!studies[@]}" | sort)

for name in "${all[@]}" "$@"; do
  echo "{${studies[$name]}}" >study.yaml
  rm -f a.h5
  hours=$("$program" check study.yaml | awk '$1 == "core-hours:" { print $2 }')
  start=$EPOCHREALTIME
  "$program" run study.yaml -o a.h5 2>log || { cat log >&2 && exit 1; }
  end=$EPOCHREALTIME
  escaped=$("$program" export a.h5 | awk '/,escaped,/ { ++count } END { print 100 * count / (NR - 1) }')
  awk -v name="$name" -v hours="$hours" -v start="$start" -v end="$end" -v escaped="$escaped" 'BEGIN {
    printf "%-22s %5.1f%% escape; estimated %6.2f s, took %6.2f s: %.2f times\n", name, escaped, 3600 * hours,
      end - start, 3600 * hours / (end - start) }'
done
