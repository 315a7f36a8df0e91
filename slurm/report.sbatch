#!/bin/bash
#SBATCH --job-name=dynasweep-report
#SBATCH --ntasks=1
#SBATCH --time=30
#SBATCH --open-mode=append
#SBATCH --kill-on-invalid-dep=yes

# Writes an archive's report, as a job that follows the sweep. DYNASWEEP and DYNASWEEP_SITE are as in sweep.sbatch.
#
#   sbatch --dependency afterok:SWEEP_JOB_ID report.sbatch ARCHIVE REPORT.html

if (($# != 2)); then
  echo "usage: sbatch --dependency afterok:JOB_ID report.sbatch ARCHIVE REPORT.html" >&2
  exit 2
fi

archive=$1
report=$2

if [[ -n ${DYNASWEEP_SITE:-} ]]; then
  # shellcheck source=/dev/null
  source "$DYNASWEEP_SITE" || exit 1
fi

exec "${DYNASWEEP:-dynasweep}" report -o "$report" -- "$archive"
