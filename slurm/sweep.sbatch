#!/bin/bash
#SBATCH --job-name=dynasweep
#SBATCH --requeue
#SBATCH --open-mode=append

# Runs a study, stops before the time limit, and requeues itself until the study is complete.
#
#   sbatch --ntasks 64 --time 2:00:00 sweep.sbatch STUDY ARCHIVE
#
# It reads these from the environment:
#   DYNASWEEP               the program (default: dynasweep, from PATH)
#   DYNASWEEP_SITE          a file to source first, which loads modules; see site.example.sh
#   DYNASWEEP_LAUNCHER      the command that starts the ranks (default: the first that works)
#   DYNASWEEP_MAX_REQUEUES  how often the job may start again (default: 20)

if (($# != 2)); then
  echo "usage: sbatch --ntasks N --time T sweep.sbatch STUDY ARCHIVE" >&2
  exit 2
fi
study=$1
archive=$2

if [[ -n ${DYNASWEEP_SITE:-} ]]; then
  # shellcheck source=/dev/null
  source "$DYNASWEEP_SITE" || exit 1
fi
program=${DYNASWEEP:-dynasweep}
ranks=${SLURM_NTASKS:-${SLURM_JOB_NUM_NODES:-1}}
restarts=${SLURM_RESTART_COUNT:-0}
max_requeues=${DYNASWEEP_MAX_REQUEUES:-20}

say() { echo "sweep.sbatch: $*" >&2; }

job_field() { squeue --noheader --jobs "$SLURM_JOB_ID" --format "$1"; }

# Prints nothing if the job has no limit.
seconds_left() {
  local left
  left=$(job_field %L) || { sleep 5 && left=$(job_field %L); }
  [[ $left =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]] || return 0
  local part=("${BASH_REMATCH[@]}")
  echo $((((10#${part[2]:-0} * 24 + 10#${part[4]:-0}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
}

# Which launcher works depends on how MPI and SLURM were built, so each is tried: it must start all the ranks as one run.
choose_launcher() {
  local candidate answer
  for candidate in "srun --kill-on-bad-exit --mpi=pmix" "mpirun --bind-to none -n $ranks" \
    "srun --kill-on-bad-exit --mpi=pmi2" "srun --kill-on-bad-exit"; do
    read -ra launcher <<<"$candidate"
    answer=$(timeout --kill-after 10 300 "${launcher[@]}" "$program" run --dry-run -o "$archive" -- "$study" </dev/null)
    [[ $answer == *"ranks ready: $ranks" ]] && return 0
    say "'$candidate' does not start $ranks ranks here"
  done
  return 1
}

progress_mark() { "$program" status --progress-mark -- "$archive" 2>/dev/null || echo 0; }

# USR1 asks for a clean stop and a requeue. TERM means that SLURM is ending the job.
run_pid=
stop_requested=
# shellcheck disable=SC2317  # the trap calls it
request_stop() {
  stop_requested=yes
  [[ -z $run_pid ]] || kill -USR1 "$run_pid" 2>/dev/null
}
trap request_stop USR1 TERM

# A bad study must not look like a launcher that fails.
"$program" run --dry-run -o "$archive" -- "$study" >/dev/null || exit

launcher=()
if [[ -n ${DYNASWEEP_LAUNCHER:-} ]]; then
  read -ra launcher <<<"$DYNASWEEP_LAUNCHER"
elif ((ranks > 1)) && ! choose_launcher; then
  say "no launcher works; set DYNASWEEP_LAUNCHER, or load the MPI that dynasweep was built with in DYNASWEEP_SITE"
  exit 1
fi

mark_before=$(progress_mark)

# The run watches the clock itself, so it needs no warning from SLURM, which can come early or not at all.
limit=()
left=$(seconds_left)
if [[ -n $left ]]; then
  margin=$((left > 5250 ? 120 : 15 + left / 50))
  limit=(--time-limit "$((left > margin ? left - margin : 1))s")
fi

code=75
if [[ -z $stop_requested ]]; then
  say "start $((restarts + 1)), with ${launcher[*]:-no launcher}"
  "${launcher[@]}" "$program" run "${limit[@]}" -o "$archive" -- "$study" &
  run_pid=$!
  # A trapped signal ends a wait early.
  while kill -0 "$run_pid" 2>/dev/null; do wait "$run_pid"; done
  wait "$run_pid"
  code=$?
fi
((code == 0 || code == 2)) && exit "$code"

if [[ $(job_field %T) != RUNNING ]]; then
  say "SLURM is ending the job; finished rows are kept"
elif [[ $(progress_mark) == "$mark_before" ]]; then
  say "not requeued: the run finished no task. If none failed, a task needs a longer time limit"
elif ((restarts >= max_requeues)); then
  say "not requeued: the job has been requeued $restarts times; submit it again to go on"
else
  say "the study is not complete; requeueing"
  scontrol requeue "$SLURM_JOB_ID" || say "SLURM refused to requeue the job; submit it again to go on"
fi
exit "$code"
