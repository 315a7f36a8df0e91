#!/bin/bash
#SBATCH --job-name=dynasweep
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR2@30

# Runs a study, stops before the time limit, and requeues itself until the study is complete.
#
#   sbatch --ntasks 64 --time 2:00:00 sweep.sbatch STUDY ARCHIVE
#
# In a job array, %a in STUDY and ARCHIVE stands for the task's index. It reads these from the environment:
#   DYNASWEEP               the program (default: dynasweep, from PATH)
#   DYNASWEEP_SITE          a file to source first, which loads modules; see site.example.sh
#   DYNASWEEP_LAUNCHER      the command that starts the ranks (default: the first that works)
#   DYNASWEEP_MAX_REQUEUES  how often the job may requeue itself (default: 20)
#   DYNASWEEP_SECONDS       the job's time limit, for when SLURM does not tell it

# USR1 asks for a clean stop and a requeue. TERM comes when SLURM ends or preempts the job. USR2 is SLURM's warning of
# the time limit. It can come a minute early, so it counts only if SLURM has not said when the limit is.
got_usr1='' got_term='' got_warning=''
trap 'got_usr1=yes' USR1
trap 'got_term=yes' TERM
trap 'got_warning=yes' USR2

if (($# != 2)); then
  echo "usage: sbatch --ntasks N --time T sweep.sbatch STUDY ARCHIVE" >&2
  exit 2
fi
study=$1
archive=$2
job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  # The plain id of one of its tasks is that of the whole array.
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  study=${study//%a/$SLURM_ARRAY_TASK_ID}
  archive=${archive//%a/$SLURM_ARRAY_TASK_ID}
fi
ranks=${SLURM_NTASKS:-${SLURM_JOB_NUM_NODES:-1}}
restarts=${SLURM_RESTART_COUNT:-0}
# SLURM's count of restarts includes preemptions, so the job keeps its own in this file.
ledger=$archive.dynasweep-requeues-$job

say() { echo "sweep.sbatch: $*" >&2; }

# ---- The site's environment ----

# `module purge` can take SLURM's commands away, so they run as they would have before the site file.
path_at_start=$PATH
mapfile -d '' environment_at_start < <(env -0 | grep -zE '^(PATH|LD_LIBRARY_PATH|SLURM_CONF(_SERVER)?)=')
srun_at_start=$(command -v srun)

if [[ -n ${DYNASWEEP_SITE:-} ]]; then
  # shellcheck source=/dev/null
  source "$DYNASWEEP_SITE" || exit 1
  # The file may have changed how the shell works.
  set +euC
  IFS=$' \t\n'
fi
PATH=$PATH:$path_at_start
for setting in "${environment_at_start[@]}"; do
  [[ $setting != SLURM_* || -v ${setting%%=*} ]] || export "${setting?}"
done
# These would hide the job from squeue, or the site file's environment from the ranks.
unset "${!SQUEUE_@}" SRUN_EXPORT_ENV
export SLURM_EXPORT_ENV=ALL DYNASWEEP_JOB=$SLURM_JOB_ID
program=${DYNASWEEP:-dynasweep}
max_requeues=${DYNASWEEP_MAX_REQUEUES:-20}

# ---- Questions to SLURM, whose silence is never an answer ----

# slurm SECONDS COMMAND...
slurm() {
  local patience=$1 before=()
  shift
  PATH=$path_at_start command -v "$1" >/dev/null && before=("${environment_at_start[@]}")
  env "${before[@]}" timeout --kill-after 1 "$patience" "$@" </dev/null
}

# Prints the seconds in a time such as 1-02:03:04, and fails for any other text.
in_seconds() {
  [[ $1 =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]] || return 1
  local part=("${BASH_REMATCH[@]}")
  echo $((((10#${part[2]:-0} * 24 + 10#${part[4]:-0}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
}

# Prints the last line that matches the pattern as a whole, since a site's wrapper may add lines of its own.
line_like() { tr -d ' \r' | grep -xE "$1" | tail -n 1; }

# Prints the job's seconds left, or UNLIMITED.
ask_time_left() {
  local answer limit used
  answer=$(slurm 4 squeue --noheader --jobs "$job" --format %L | line_like '[-0-9:]+:[0-9]+|UNLIMITED')
  in_seconds "$answer" && return
  if [[ $answer != UNLIMITED ]]; then
    answer=$(slurm 4 scontrol show job "$job")
    if [[ $answer =~ RunTime=([-0-9:]+)\ +TimeLimit=([-0-9:]+) ]]; then
      used=${BASH_REMATCH[1]} limit=${BASH_REMATCH[2]}
      used=$(in_seconds "$used") && limit=$(in_seconds "$limit") && echo $((limit - used)) && return
    fi
    [[ $answer == *TimeLimit=UNLIMITED* ]] || return 1
  fi
  echo UNLIMITED
}

# Prints RUNNING for a job that goes on, or else its state. It prints nothing if SLURM names no state.
ask_state() {
  local state going_on='RUNNING|SIGNALING|RESIZING|CONFIGURING|SUSPENDED|STOPPED'
  local ending='COMPLET(ING|ED)|CANCELLED|PREEMPTED|PENDING|REQUEUE[A-Z_]+|TIMEOUT|DEADLINE|FAILED|NODE_FAIL'
  state=$(slurm 3 squeue --noheader --states all --jobs "$job" --format %T | line_like "$going_on|$ending")
  [[ -z $state && $(slurm 3 scontrol show job "$job") =~ JobState=([A-Z_]+) ]] && state=${BASH_REMATCH[1]}
  if [[ $state =~ ^($going_on)$ ]]; then echo RUNNING; else echo "$state"; fi
}

# ---- The clock ----

# Both count this script's seconds. `stop_at` is empty while no limit is known, and `next_question` once SLURM has
# answered.
stop_at=
next_question=0

plan_stop() {
  local left=$1
  stop_at=$((SECONDS + left - (left > 5250 ? 120 : 15 + left / 50)))
}

watch_clock() {
  local left asked_at=$SECONDS
  [[ -n $next_question ]] && ((SECONDS >= next_question)) || return 0
  if left=$(ask_time_left); then
    next_question='' stop_at=''
    [[ $left == UNLIMITED ]] || plan_stop $((left - (SECONDS - asked_at)))
  else
    ((next_question > 0)) || say "SLURM does not say how much time is left; going on, and asking again"
    # Ever more rarely, as the controller may be busy.
    next_question=$((SECONDS + 2 + (SECONDS < 600 ? SECONDS / 5 : 120)))
  fi
}

# is_out_of_time [SECONDS]: whether it is time to stop, or will be after that long.
is_out_of_time() {
  [[ -n $next_question && -n $got_warning ]] || { [[ -n $stop_at ]] && ((SECONDS + ${1:-0} >= stop_at)); }
}
was_signalled() { [[ -n $got_usr1$got_term ]]; }

# ---- Running ----

# supervise IS_DUE SIGNAL COMMAND...: runs the command, and signals it once the function IS_DUE succeeds.
supervise() {
  local is_due=$1 signal=$2 pid next_signal=0 started=$SECONDS
  shift 2
  "$@" </dev/null &
  pid=$!
  while kill -0 "$pid" 2>/dev/null; do
    if ((SECONDS >= next_signal)) && "$is_due"; then
      kill -s "$signal" "$pid" 2>/dev/null
      # A launcher drops a signal that comes before it has started the ranks.
      next_signal=$((SECONDS + 5))
    fi
    if ((SECONDS < started + 3)); then sleep 0.05; else sleep 0.5; fi
  done
  wait "$pid"
}

# Which launcher works depends on how MPI and SLURM were built, so each is tried: it must start all the ranks as one run.
choose_launcher() {
  local srun=srun candidate output
  [[ -z $srun_at_start || :${PATH%":$path_at_start"}: == *:"${srun_at_start%/*}":* ]] || srun=$srun_at_start
  output=$(mktemp 2>/dev/null || mktemp -p "$(dirname -- "$archive")") || return 1
  for candidate in pmix mpirun pmi2 default; do
    case $candidate in
      mpirun) launcher=(mpirun --bind-to none -n "$ranks") ;;
      default) launcher=("$srun" --kill-on-bad-exit) ;;
      *) launcher=("$srun" --kill-on-bad-exit "--mpi=$candidate") ;;
    esac
    supervise was_signalled TERM timeout --kill-after 5 300 \
      "${launcher[@]}" "$program" run --dry-run -o "$archive" -- "$study" >"$output"
    # A launcher may label the ranks' lines, and add its own.
    if grep -qE "ranks ready: $ranks([^0-9]|\$)" "$output" || was_signalled; then break; fi
    say "'${launcher[*]}' does not start $ranks ranks here"
    launcher=()
  done
  rm -f -- "$output"
  ((${#launcher[@]} > 0))
}

progress_mark() { "$program" status --progress-mark -- "$archive" 2>/dev/null || echo 0; }

is_used_by_another() {
  local writer
  writer=$("$program" status --writer -- "$archive" 2>/dev/null)
  [[ -n $writer && $writer != "$SLURM_JOB_ID" ]]
}

# Fails if the job must stop first.
wait_for_archive() {
  is_used_by_another || return 0
  say "$archive is in use by another run; waiting for it to end"
  while is_used_by_another; do
    watch_clock
    if was_signalled || is_out_of_time; then return 1; fi
    sleep 1
  done
}

# The run watches the clock itself, since not every launcher passes a signal on. This is for what it cannot know.
# shellcheck disable=SC2317  # supervise calls it
must_stop_run() {
  was_signalled && return
  watch_clock
  is_out_of_time && [[ -n $got_warning || $stop_at != "$told_stop_at" ]]
}

run_study() {
  local limit=()
  told_stop_at=$stop_at
  [[ -z $stop_at ]] || limit=(--time-limit "$((stop_at > SECONDS ? stop_at - SECONDS : 1))s")
  say "start $((restarts + 1)), with ${launcher[*]:-no launcher}"
  supervise must_stop_run USR1 "${launcher[@]}" "$program" run "${limit[@]}" -o "$archive" -- "$study"
}

# ---- Ending ----

# end [MESSAGE]: for good.
end() {
  (($# == 0)) || say "$@"
  rm -f -- "$ledger"
  exit "$code"
}

requeue() {
  local pause
  echo "$requeues $interruptions" >"$ledger" || ((restarts < max_requeues)) ||
    end "not requeued: without $ledger, each of the $restarts restarts counts; submit the job again to go on"
  say "$1; requeueing"
  got_term=
  for pause in 1 2 4 8 15 30 30 0; do
    # SLURM sends TERM once it has taken the request, even if its answer was lost.
    if slurm 10 scontrol requeue "$job" || { sleep "$pause" && [[ -n $got_term ]]; }; then exit "$code"; fi
  done
  end "SLURM refused to requeue the job; submit it again to go on"
}

# An interruption is no fault of the study's, so it does not count as a requeue. This cap only ends an endless chain.
requeue_after_interruption() {
  local most=100
  ((max_requeues > 0)) || end "not requeued: the job may not requeue itself; submit it again to go on"
  ((++interruptions <= most)) || end "not requeued: the job was interrupted $most times; submit it again to go on"
  requeue "the job was interrupted"
}

conclude() {
  local was_out_of_time='' was_interrupted='' state
  # The run's clock and this script's differ by up to a second.
  is_out_of_time 1 && was_out_of_time=yes
  [[ -z $got_usr1$got_term && ($code != 75 || -n $was_out_of_time) ]] || was_interrupted=yes
  # Late in the job, USR1 is likely a warning of the limit that the user asked sbatch for, and would come each time.
  if [[ -n $got_usr1 ]] && ((SECONDS > 60)) && is_out_of_time "$SECONDS"; then was_out_of_time=yes was_interrupted=''; fi

  state=$(ask_state)
  if [[ $state != RUNNING && -n $state$got_term ]]; then
    say "SLURM is ending the job; finished rows are kept"
    # The ledger stays, as SLURM may start the job again.
    [[ $state != CANCELLED ]] || end
    exit "$code"
  fi

  if [[ -z $mark_before || $(progress_mark) == "$mark_before" ]]; then
    [[ -z $was_interrupted ]] || requeue_after_interruption
    [[ -z $was_waiting ]] || end "not requeued: the other run still has $archive; submit again once it has ended"
    [[ -z $was_out_of_time ]] || end "not requeued: the run finished no task, so a task needs a longer time limit"
    end "not requeued: the run failed, and finished no task"
  fi
  # Preemption with a grace time signals the ranks, and not this script with USR1.
  [[ -z $was_interrupted || -n $got_usr1 ]] || requeue_after_interruption
  ((requeues < max_requeues)) || end "not requeued: the job has been requeued $requeues times; submit it again to go on"
  ((++requeues))
  requeue "the study is not complete"
}

# ---- The job ----

requeues=0 interruptions=0
[[ $restarts == 0 || ! -s $ledger ]] || read -r requeues interruptions <"$ledger"

if [[ ${SLURM_JOB_END_TIME:-} =~ ^[0-9]+$ ]]; then
  plan_stop $((SLURM_JOB_END_TIME - $(date +%s)))
elif [[ -n ${DYNASWEEP_SECONDS:-} ]]; then
  plan_stop $((DYNASWEEP_SECONDS - SECONDS))
fi

# A bad study must not look like a launcher that fails.
"$program" run --dry-run -o "$archive" -- "$study" >/dev/null
code=$?
((code == 0)) || [[ $code != 2 && -n $got_usr1$got_term ]] || end

launcher=()
if [[ -n ${DYNASWEEP_LAUNCHER:-} ]]; then
  read -ra launcher <<<"$DYNASWEEP_LAUNCHER"
elif ((ranks > 1)) && ! was_signalled && ! choose_launcher; then
  code=1
  end "no launcher works; set DYNASWEEP_LAUNCHER, or load the MPI that dynasweep was built with in DYNASWEEP_SITE"
fi

quick_failures=0
while true; do
  code=75 mark_before='' was_waiting=yes
  wait_for_archive || break
  was_waiting=''
  mark_before=$(progress_mark)
  watch_clock
  was_signalled && break
  started_at=$SECONDS
  run_study
  code=$?
  if ((code == 0 || code == 2 || code == 75)) || was_signalled || is_out_of_time 1; then break; fi
  # Another run may have taken the archive just before this one.
  is_used_by_another && continue
  # A node that has just come back can fail one launch, over what the job's last start left on it.
  if ((SECONDS > started_at + 60 || ++quick_failures > 2)) || [[ $(progress_mark) != "$mark_before" ]]; then break; fi
  say "the run failed at its start; trying again"
done
((code != 0 && code != 2)) || end
conclude
