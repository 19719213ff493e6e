#!/bin/bash
# Plays a tournament as a Slurm job array, a shard a task. See docs/cluster.md.
#
#   sbatch --array=1-N tournament.sbatch N FOLDER GAME [OPTION]...
#   tilejudge report FOLDER/shard-* --out RUN
#
# N is an argument so that a few tasks can be submitted again alone, as with --array=3,7.
# A task that runs again plays only the games that its shard lacks.
# Set TILEJUDGE to the program's path if it is not on the PATH.

#SBATCH --job-name=tilejudge
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail

if [[ $# -lt 3 || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch --array=1-N tournament.sbatch N FOLDER GAME [OPTION]..." >&2
    exit 2
fi
shards=$1
out=$2/shard-$SLURM_ARRAY_TASK_ID
shift 2

exec "${TILEJUDGE:-tilejudge}" tournament "$@" --resume \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" --out "$out"
