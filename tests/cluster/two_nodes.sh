#!/bin/bash
# Runs its arguments under mpirun on two "nodes": network namespaces with their own host names, joined by a virtual
# cable. All of it lives in private namespaces, and is gone at the end. It prints the bytes that crossed the cable.
set -eu
PATH=$PATH:/usr/sbin

case $1 in
  --agent) # What mpirun calls in place of ssh, with a host and a command.
    shift 2
    exec ip netns exec far unshare --uts sh -c "hostname far && $*"
    ;;
  --inside) shift ;;
  *) exec unshare --map-root-user --mount --net --uts bash "$0" --inside "$@" ;;
esac

hostname near
mount -t tmpfs none /run
ip netns add far
ip link add near0 type veth peer name far0 netns far
ip address add 10.0.0.1/24 dev near0
ip -netns far address add 10.0.0.2/24 dev far0
for device in lo near0; do ip link set "$device" up; done
for device in lo far0; do ip -netns far link set "$device" up; done

mpirun --allow-run-as-root --bind-to none --host 10.0.0.1:1,10.0.0.2:2 -n 3 \
  --mca plm_rsh_agent "bash $0 --agent" --mca btl tcp,self "$@"
awk '$1 == "near0:" { print $2 + $10 }' /proc/net/dev
