#!/bin/bash
# Times commands on archives with many rows, jobs or settings. It needs 8 GB of disk.
# Usage: bench/large_archives.sh BUILD [rows] [arrays] [jobs] [settings]
set -euo pipefail
program=$(realpath "$1")/dynasweep
shift
(($# > 0)) || set -- rows arrays jobs settings
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

measure() {
  local title=$1
  shift
  /usr/bin/time --output usage --format '%e s, %M kB' "$program" "$@" >/dev/null 2>log || { cat log >&2 && return 1; }
  printf '%-52s %s\n' "$title" "$(cat usage)"
}
study() { echo "{system: lorenz, initial: [1, 1, 1], parameters: {$1}, jobs: [$2]}" >study.yaml; }

# grid TITLE COLUMNS KEEP
grid() {
  local columns
  for columns in "$2" $(($2 + 1)); do
    study "sigma: {from: 1, to: 3000, step: 1}, rho: {from: 1, to: $columns, step: 1}" \
      "{kind: orbit, t_end: 1e-6, samples: 2, keep: [$3]}"
    measure "$1: $([[ -e a.h5 ]] && echo 3,000 more || echo computing them)" run study.yaml -o a.h5
  done
}

for part; do
  rm -f a.h5
  case $part in
    rows)
      grid "1e7 tasks" 3333 ""
      measure "1e7 tasks: export --where of 3,000" export a.h5 --where 'rho == 5'
      ;;
    arrays) grid "3e6 tasks with arrays" 1000 series ;;
    jobs)
      for count in 250 1000; do
        rm -f a.h5
        study "" "$(for ((job = 1; job <= count; job++)); do printf '{kind: orbit, t_end: %de-3, samples: 2}, ' $job; done)"
        "$program" run study.yaml -o a.h5 2>log
        measure "export of $count jobs" export a.h5
      done
      ;;
    settings)
      for count in 25000 100000; do
        rm -f a.h5
        study "" "{kind: orbit, t_end: {from: 0.001, to: 0.1, count: $count}, samples: 2, keep: []}"
        "$program" run study.yaml -o a.h5 2>log
        measure "report of $count combinations of settings" report a.h5 -o a.html
      done
      ;;
  esac
done
