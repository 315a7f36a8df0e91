#!/usr/bin/env bash
# Times every job on every kind of subject, small and large, and then every command, all through the command line.
# Usage: bench/jobs.sh BUILD_DIR
set -euo pipefail
program=$(realpath "$1")/dynasweep
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

seconds() {
  local start=$EPOCHREALTIME
  "$program" "$@" >out.txt 2>log.txt || { cat log.txt >&2 && return 1; }
  awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# Rucklidge's system, built in and typed in, and as a series: nothing was tuned on it.
builtin='system: rucklidge'
typed='system:
  parameters: {kappa: 2, lambda: 6.7}
  equations: {x: -kappa*x + lambda*y - y*z, y: x, z: y^2 - z}
initial: [1, 0, 4.5]'
axis() { echo "parameters: {$1: {from: $2, to: $3, count: $4}}"; }

# measure NAME TASKS SUBJECT JOB: the milliseconds of one task of a whole run.
measure() {
  printf '%s\njobs: [%s]\n' "$3" "$4" >study.yaml
  rm -f study.h5
  local total
  total=$(seconds run study.yaml -o study.h5)
  awk "BEGIN { printf \"%-44s %7d %9.2f %10.3f\n\", \"$1\", $2, $total, 1000 * $total / $2 }"
}

# on_systems NAME TASKS JOB
on_systems() {
  measure "$1, built-in" "$2" "$builtin"$'\n'"$(axis lambda 5 7 "$2")" "$3"
  measure "$1, typed-in" "$2" "$typed"$'\n'"$(axis lambda 5 7 "$2")" "$3"
}

printf '%-44s %7s %9s %10s\n' job tasks seconds ms/task
on_systems "orbit, t_end 10, end state" 100000 '{kind: orbit, t_end: 10, keep: []}'
on_systems "orbit, t_end 600, series" 1000 '{kind: orbit, t_end: 600}'
on_systems "orbit, t_end 600, section" 1000 '{kind: orbit, t_end: 600, section: {variable: y}, keep: [section]}'
on_systems "regime, t_end 10" 50000 '{kind: regime, t_end: 10}'
on_systems "regime, t_end 1e4" 200 '{kind: regime, t_end: 1e4}'
on_systems "ffnn [8], 1000 samples" 100 '{kind: ffnn, t_end: 60, samples: 1000, hidden: [8]}'
on_systems "ffnn [32 16]" 2 '{kind: ffnn, t_end: 600, samples: 17273}'
on_systems "legendre, 1000 samples" 200 '{kind: legendre, t_end: 60, samples: 1000}'
on_systems "legendre" 20 '{kind: legendre, t_end: 600, samples: 17273}'
on_systems "lenn, t_end 1" 200 '{kind: lenn, t_end: 1}'
on_systems "lenn, t_end 50" 10 '{kind: lenn, t_end: 50}'
measure "orbit, 40 variables" 100 "system: lorenz96"$'\n'"$(axis F 6 9 100)" '{kind: orbit}'
measure "regime, 40 variables" 16 "system: lorenz96"$'\n'"$(axis F 6 9 16)" '{kind: regime}'
measure "lenn, 40 variables" 2 "system: lorenz96"$'\n'"$(axis F 6 9 2)" '{kind: lenn}'

for rows in 2000 200000; do
  printf '%s\njobs: [{kind: orbit, t_end: %s, samples: %s}]\n' "$builtin" $((rows / 20)) $rows >series.yaml
  "$program" run series.yaml -o "series$rows.h5" 2>/dev/null
  "$program" export "series$rows.h5" --array series | cut -d, -f2- >series.csv
  measure "ffnn [16], $rows measured rows" 1 'data: {file: series.csv, time: t}' '{kind: ffnn, hidden: [16]}'
  measure "legendre, $rows measured rows" 1 'data: {file: series.csv, time: t}' '{kind: legendre}'
done

printf '\n%-10s %12s %12s\n' seconds "16 points" "250,000"
for side in 4 500; do
  printf '%s\nparameters: {kappa: {from: 1, to: 3, count: %s}, lambda: {from: 2, to: 8, count: %s}}\n' \
    "$builtin" $side $side >"map$side.yaml"
  echo 'jobs: [{kind: regime, t_end: 1}]' >>"map$side.yaml"
done
while read -r command arguments; do
  printf '%-10s' "$command"
  for side in 4 500; do
    read -ra words <<<"${arguments//@/map$side}"
    taken=$(seconds "$command" "${words[@]}")
    printf ' %12.3f' "$taken"
  done
  echo
done <<'END'
check @.yaml
submit @.yaml -o @.h5 --ntasks 2 --time 1h --dry-run
run @.yaml -o @.h5
status @.h5
export @.h5
table @.h5
plot @.h5 map -o @.png
report @.h5 -o @.html
merge @.h5 map4.h5 -o @-merged.h5
END
task=$("$program" export study.h5 | sed -n '2s/,.*//p')
taken=$(seconds predict study.h5 --task "$task" --from 1,0,4.5 --steps 1000)
printf '%-10s %12.3f\n' predict "$taken" list "$(seconds list)"
