#!/bin/bash
# Runs a private SLURM: a controller and the nodes n1, n2 and n3, each with its own network, host name, processes and
# /dev/shm. All of it lives in private namespaces, and is gone once this process or its parent is killed. It needs root.
#
# Its files are in the current folder. It creates "ready" once it takes jobs; `./client COMMAND...` then runs a command
# on the controller's host. While the file "power-off-n2" exists, that node is dead.
set -eu
PATH=$PATH:/usr/sbin
here=$PWD
nodes=(n1 n2 n3)
export SLURM_CONF=$here/slurm.conf

case ${1-} in
  "")
    printf '#!/bin/bash\nSLURM_CONF=%q exec nsenter --target %d --net --uts -- "$@"\n' "$SLURM_CONF" $$ >client
    chmod +x client
    exec setpriv --pdeathsig KILL unshare --net --uts --mount --pid --mount-proc --kill-child bash "$0" --controller
    ;;
  --node)
    hostname "$2"
    mount -t tmpfs none /dev/shm
    mount -t tmpfs none tmp
    # UCX, which MPICH may use, tells machines apart by this id, and finds their networks in /sys.
    cat /proc/sys/kernel/random/uuid >tmp/boot_id
    mount --bind tmp/boot_id /proc/sys/kernel/random/boot_id
    mkdir tmp/cgroup
    mount --rbind /sys/fs/cgroup tmp/cgroup
    mount -t sysfs none /sys
    mount --rbind tmp/cgroup /sys/fs/cgroup
    # As the first process it would have to reap orphans, which the shell does.
    slurmd -D -N "$2" &
    wait
    exit
    ;;
esac

mkdir state tmp "${nodes[@]/#/spool-}"
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=head(10.0.0.100)
SlurmUser=root
AuthInfo=socket=$here/munge.socket,cred_expire=5
StateSaveLocation=$here/state
SlurmdSpoolDir=$here/spool-%n
SlurmctldPidFile=$here/slurmctld.pid
SlurmdPidFile=$here/%n.pid
TmpFS=$here/tmp
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
KillWait=5
SlurmdTimeout=12
MessageTimeout=5
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=n[1-3] NodeAddr=10.0.0.[1-3] CPUs=2
PartitionName=test Nodes=ALL Default=YES PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2
CONF

hostname head
printf '127.0.0.1 localhost\n10.0.0.100 head\n10.0.0.1 n1\n10.0.0.2 n2\n10.0.0.3 n3\n' >hosts
mount --bind hosts /etc/hosts
mount -t tmpfs none /run
ip link set lo up
ip link add switch type bridge
ip address add 10.0.0.100/24 dev switch
ip link set switch up
for node in "${nodes[@]}"; do
  ip netns add "$node"
  ip link add "to-$node" type veth peer name eth0 netns "$node"
  ip link set "to-$node" master switch up
  ip -netns "$node" address add "10.0.0.${node#n}/24" dev eth0
  for device in lo eth0; do ip -netns "$node" link set "$device" up; done
done

mungekey --create --keyfile munge.key
munged --foreground --force --key-file "$here/munge.key" --socket "$here/munge.socket" \
  --pid-file "$here/munged.pid" --seed-file "$here/munged.seed" &
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D &

declare -A running
while sleep 0.1; do
  for node in "${nodes[@]}"; do
    if [[ -e power-off-$node && -v running[$node] ]]; then
      # The cable first, so that the others hear nothing of its end.
      ip link set "to-$node" down
      kill -KILL "${running[$node]}"
      unset "running[$node]"
    elif [[ ! -e power-off-$node && ! -v running[$node] ]]; then
      ip link set "to-$node" up
      # Not `ip netns exec`, which would hide the control groups that slurmd looks for.
      nsenter --net="/run/netns/$node" unshare --uts --mount --pid --mount-proc --kill-child bash "$0" --node "$node" &
      running[$node]=$!
    fi
  done
  [[ -e ready || $(sinfo --noheader --partition test --format '%D %t') != '3 idle' ]] || touch ready
done
