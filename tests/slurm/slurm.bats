#!/usr/bin/env bats
# A real one-node Slurm with munge, private to this file and on loopback only.
# shellcheck disable=SC2016,SC2154  # other shells expand these, and bats sets stderr

load ../cli/lib/common
load ../cli/lib/matrix

# daemon COMMAND...: starts it in the background, for teardown_file to stop.
daemon() {
  "$@" >>"$STATE/log" 2>&1 3>&- &
  echo $! >>"$STATE/pids"
}

# await COMMAND...
await() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.2
  done
  echo "gave up on: $*" >&2
  cat "$STATE/log" >&2
  return 1
}

node_is_idle() { [ "$(sinfo -h -o %t)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }
has_ended() { ! ps -o stat= -p "$1" | grep -qv Z; }

# srun listens on every address whatever slurm.conf says, so all of Slurm's programs are wrapped to
# run in a network namespace that has only loopback. Slurm resolves no name there unless loopback
# has a second address.
isolate() {
  local tool create=() enter=
  if [ "$EUID" -ne 0 ]; then create=(--map-root-user) enter='--user --preserve-credentials'; fi
  daemon unshare "${create[@]}" --net --uts sh -ec 'hostname localhost; ip link set lo up
    ip address add 127.0.0.2/8 dev lo; touch "$STATE/isolated"; exec sleep infinity'
  await test -e "$STATE/isolated"
  mkdir "$STATE/bin"
  for tool in munged slurmctld slurmd srun sbatch sinfo squeue scancel ip; do
    echo "#!/bin/sh
exec nsenter --target $(<"$STATE/pids") --net --uts $enter $(command -v "$tool") \"\$@\"" >"$STATE/bin/$tool"
  done
  chmod +x "$STATE"/bin/*
  PATH=$STATE/bin:$PATH
}

setup_file() {
  export STATE=$BATS_FILE_TMPDIR PATH=${KFEAT%/*}:$PATH:/usr/sbin
  export SLURM_CONF=$STATE/slurm.conf
  isolate
  mkdir "$STATE"/{state,spool}
  (umask 077 && head -c 128 /dev/urandom >"$STATE/key")
  cat >"$SLURM_CONF" <<END
ClusterName=kfeat
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=$STATE/munge.socket
StateSaveLocation=$STATE/state
SlurmdSpoolDir=$STATE/spool
SlurmctldPidFile=$STATE/slurmctld.pid
SlurmdPidFile=$STATE/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=localhost Default=YES State=UP
END
  # --force, because the folders above the socket are not readable to all.
  daemon munged --foreground --force --key-file "$STATE/key" --socket "$STATE/munge.socket" \
    --pid-file "$STATE/munged.pid" --seed-file "$STATE/seed"
  await test -S "$STATE/munge.socket"
  daemon slurmctld -D
  daemon slurmd -D -N localhost
  await node_is_idle
}

teardown_file() {
  local pid
  if [ -e "$STATE/slurmd.pid" ]; then scancel --partition test && await queue_is_empty; fi
  for pid in $(tac "$STATE/pids"); do
    kill "$pid" || continue
    await has_ended "$pid" || kill -KILL "$pid"
  done
}

@test "the cluster has no network but loopback" {
  [ "$(ip -json link show up | jq -r '.[].ifname')" = lo ]
}

@test "srun as the launcher runs each cell as a job, and one that Slurm refuses is broken" {
  matrix_pack
  { echo 'launcher = ["srun", "-n1"]'; echo 'no-symvers = true'
    echo 'build = "echo job=$SLURM_JOB_ID; touch m.ko"'
    target old "$K61"; target new "$K612"
    target refused "$K61" 'launcher = ["srun", "-p", "nowhere"]'; } >m.toml
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "old=ok new=ok refused=broken" ]
  [ "$(grep -h '^job=[0-9]' out/cells/*/log.txt | sort -u | wc -l)" = 2 ]
  [ "$(cell out new .report.results.HAVE_MODULE_MEMORY.answer)" = yes ]
  assert_has "$(cell out refused .message)" srun partition
}

@test "the example's job array and merge give the reports of one run" {
  matrix_pack
  { target old "$K61"; target new "$K612"; target twin "$K61"; } >matrix.toml
  kfeat 0 matrix matrix.toml -o whole
  timeout 300 sbatch --wait --array 1-2 "$ROOT/examples/matrix/matrix.sbatch" 2
  kfeat 0 merge shards/* -o merged
  assert_same_reports whole merged
}

@test "one shard of the example's job array can be redone alone" {
  matrix_pack
  { target old "$K61"; target new "$K612"; target twin "$K61"; } >matrix.toml
  timeout 300 sbatch --wait "$ROOT/examples/matrix/matrix.sbatch"
  rm -r shards/3
  kfeat 2 merge shards/* -o merged
  assert_has "$stderr" 'shard 3/4 is missing'
  timeout 300 sbatch --wait --array=3 "$ROOT/examples/matrix/matrix.sbatch"
  kfeat 0 merge shards/* -o merged
  [ "$(cells merged)" = "old=ok new=ok twin=ok" ]
}
