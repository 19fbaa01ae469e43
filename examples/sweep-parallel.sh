#!/usr/bin/env bash
# usage: sweep-parallel.sh SHARDS FOLDER SWEEP-ARGUMENT...
# Runs the shards of `inlinesim sweep` with GNU parallel, and prints the merged CSV. Run again, it goes on
# from the rows in FOLDER. For other machines that share the files, set PARALLEL='--sshlogin A,B --workdir .'
set -euo pipefail
shards=${1:?give the number of shards} folder=${2:?give a folder for the shards}
inlinesim=${INLINESIM:-inlinesim}
mkdir -p "$folder"
for shard in $(seq "$shards"); do touch "$folder/shard-$shard.csv"; done
seq "$shards" | parallel --halt soon,fail=1 --quote \
  "$inlinesim" sweep "${@:3}" --jobs 1 --shard "{}/$shards" --resume "$folder/shard-{}.csv" >/dev/null
"$inlinesim" merge "$folder"/shard-*.csv
