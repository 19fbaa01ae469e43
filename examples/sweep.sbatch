#!/usr/bin/env bash
# usage: sbatch --array=1-N sweep.sbatch FOLDER SWEEP-ARGUMENT...
# Runs one shard of `inlinesim sweep` in each task of a Slurm job array, into FOLDER/shard-I.csv. A task
# that is requeued goes on from its rows. To run one again by itself, set SHARDS=N and give --array=I.
# Afterwards: inlinesim merge FOLDER/shard-*.csv
#SBATCH --job-name=inlinesim
#SBATCH --requeue
set -euo pipefail
shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
folder=${1:?give a folder for the shards}
mkdir -p "$folder"
touch "$folder/shard-$shard.csv"
exec "${INLINESIM:-inlinesim}" sweep "${@:2}" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --resume "$folder/shard-$shard.csv"
