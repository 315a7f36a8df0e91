#!/usr/bin/env bash
# The time to read a measured series of five columns, and the peak memory of training on it, as the series grows.
# Usage: read_series.sh BUILD_DIR
set -euo pipefail
program=$(realpath "$1")/dynasweep
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

study() { printf 'data: {file: series.csv, time: t}\njobs: [%s]\n' "$1" >study.yaml; }
# Prints the seconds and the peak megabytes of a run.
measure() {
  rm -f study.h5
  /usr/bin/time -o usage -f '%e %M' "$program" run study.yaml -o study.h5 2>/dev/null
  awk '{ print $1, int($2 / 1024) }' usage
}

printf '%8s %8s %8s %8s %9s\n' rows file_MB read_s train_s train_MB
for rows in 250000 1000000; do
  awk -v rows="$rows" 'BEGIN {
    print "t,a,b,c,d"
    for (i = 0; i < rows; i++) {
      t = i / 10
      printf "%.1f,%.15g,%.15g,%.15g,%.15g\n", t, sin(t), cos(t), sin(1.3 * t), cos(1.3 * t)
    }
  }' >series.csv
  # A fit to the first hundred rows takes no time, which leaves the reading and the program's start.
  study '{kind: legendre, degree: 1, samples: 100}'
  read -r read_seconds _ < <(measure)
  study '{kind: ffnn, hidden: [16], epochs: 10}'
  read -r train_seconds train_megabytes < <(measure)
  printf '%8d %8d %8s %8s %9s\n' "$rows" "$(($(stat -c %s series.csv) / 1000000))" "$read_seconds" "$train_seconds" \
    "$train_megabytes"
done
