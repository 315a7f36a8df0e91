#!/bin/bash
# Runs a private one-node SLURM on loopback until it is sent TERM or its parent ends. All its files are in the
# current folder; clients need SLURM_CONF=$PWD/slurm.conf. It creates the file "ready" once it takes jobs.
set -eu
PATH=$PATH:/usr/sbin
here=$PWD
host=$(hostname -s)
user=$(id -un)
port=$((20000 + 2 * ($$ % 5000)))
export SLURM_CONF=$here/slurm.conf

mkdir state spool
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$here/munge.socket,cred_expire=5
StateSaveLocation=$here/state
SlurmdSpoolDir=$here/spool
SlurmctldPidFile=$here/slurmctld.pid
SlurmdPidFile=$here/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
KillWait=5
NodeName=$host NodeAddr=127.0.0.1 CPUs=8
PartitionName=test Nodes=ALL Default=YES
CONF

daemons=()
stop() {
  set +e
  if [[ -e ready ]]; then
    scancel --user "$user"
    for _ in {1..100}; do
      [[ -z $(squeue --noheader) ]] && break
      sleep 0.1
    done
  fi
  # In reverse, as SLURM needs munge to the end.
  for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
    kill "${daemons[i]}"
    wait "${daemons[i]}"
  done
}
trap stop EXIT
trap 'exit 0' TERM

# await COMMAND...: gives up if a daemon has ended, or after a minute.
await() {
  for _ in {1..600}; do
    "$@" && return
    kill -0 "${daemons[-1]}"
    sleep 0.1
  done
  return 1
}
is_idle() { [[ $(sinfo --noheader --format %t) == idle ]]; }

mungekey --create --keyfile munge.key
munged --foreground --force --key-file "$here/munge.key" --socket "$here/munge.socket" \
  --pid-file "$here/munged.pid" --seed-file "$here/munged.seed" &
daemons+=($!)
await test -S munge.socket
slurmctld -D &
daemons+=($!)
slurmd -D -N "$host" &
daemons+=($!)
await is_idle
touch ready
while kill -0 "$PPID" 2>/dev/null; do sleep 0.2; done
