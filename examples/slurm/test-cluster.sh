#!/bin/bash
# Starts a one-node Slurm cluster on loopback, plays a tournament on it with tournament.sbatch,
# and checks that the merged shards equal the same tournament played without Slurm.
#
#   examples/slurm/test-cluster.sh [PATH_TO_TILEJUDGE]
#
# Needs Debian's slurmctld, slurmd, slurm-client and munge. The cluster has its own key, socket and
# state in a temporary folder, and listens on PORT (16817) and the port after it.

set -euo pipefail
PATH=$PATH:/usr/sbin

SHARDS=3
TOURNAMENT=(pipedream --bot random --bot greedy --seeds 1-20)
PORT=${PORT:-16817}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Tries a command five times a second, for up to a minute.
wait_for() {
    local what=$1 deadline=$((SECONDS + 60))
    shift
    until "$@" 2>/dev/null; do
        for daemon in "${daemons[@]}"; do
            kill -0 "$daemon" 2>/dev/null || fail "a daemon stopped while waiting for $what"
        done
        ((SECONDS < deadline)) || fail "gave up waiting for $what"
        sleep 0.2
    done
}

start_daemon() {
    "$@" >"$work/$1.log" 2>&1 &
    daemons=("$!" "${daemons[@]}")
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

queue_is_empty() {
    local jobs
    jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

clean_up() {
    local status=$?
    if [[ -n $job ]] && scancel --quiet "$job"; then
        (wait_for "the cancelled tasks" queue_is_empty) || true
    fi
    for daemon in "${daemons[@]}"; do
        kill "$daemon" 2>/dev/null || true
        wait "$daemon" || true
    done
    if ((status == 0)); then
        rm -rf "$work"
    else
        echo "The logs are in $work" >&2
    fi
}

start_cluster() {
    mungekey --create --keyfile munge.key
    start_daemon munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
        --pid-file "$work/munged.pid" --seed-file "$work/munged.seed"
    wait_for munged test -S munge.socket

    mkdir state spool
    cat >"$SLURM_CONF" <<CONF
ClusterName=tilejudge
SlurmctldHost=$host($address)
SlurmctldPort=$PORT
SlurmdPort=$((PORT + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=5
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$address CPUs=2
PartitionName=test Nodes=$host Default=YES State=UP
CONF
    start_daemon slurmctld -D
    start_daemon slurmd -D
    wait_for "the node" node_is_idle
}

# Plays the given tasks of the array, and waits for them.
submit() {
    job=$(sbatch --parsable --array="$1" "$here/tournament.sbatch" "$SHARDS" shards "${TOURNAMENT[@]}")
    wait_for "job $job" queue_is_empty
    local ended
    ended=$(squeue --noheader --states=all --jobs="$job" --format=%T | sort -u)
    [[ $ended == COMPLETED ]] || fail "the tasks of job $job ended as: $ended"
    job=
}

# Each game without its times and log, in a fixed order.
scores() { tail -n +2 "$1/results.csv" | cut -d, -f1-9 | sort; }

for program in munged mungekey slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null ||
        fail "no $program: run \`apt-get install slurmctld slurmd slurm-client munge\`"
done
TILEJUDGE=$(command -v "${1:-tilejudge}") || fail "no ${1:-tilejudge}: give the path to tilejudge"
TILEJUDGE=$(realpath "$TILEJUDGE")
here=$(dirname "$(realpath "$0")")

# Slurm listens either everywhere or on the address of the host's name.
host=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }') || true
[[ $address == 127.* ]] ||
    fail "$host does not resolve to loopback, so the cluster would be open to the network:" \
        "as root, run this under \`unshare --uts\`, after \`hostname localhost\`"

work=$(mktemp -d)
chmod 755 "$work" # munged insists that everyone can reach its socket
daemons=()
job=
trap clean_up EXIT
trap 'exit 130' INT TERM
cd "$work"
export TILEJUDGE SLURM_CONF=$work/slurm.conf

start_cluster
echo "The cluster is up on $address. Playing $SHARDS shards."
submit "1-$SHARDS"
echo "Submitting task 2 again, with its last five results lost."
head -n -5 shards/shard-2/results.csv >cut.csv
mv cut.csv shards/shard-2/results.csv
submit 2

"$TILEJUDGE" report shards/shard-* --out merged
"$TILEJUDGE" replay merged
"$TILEJUDGE" tournament "${TOURNAMENT[@]}" --out local >/dev/null
diff <(scores local) <(scores merged) || fail "the merged scores differ from the local run's"
echo "All $(scores merged | wc -l) games from the cluster equal the local run's."
