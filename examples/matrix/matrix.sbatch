#!/bin/sh
#SBATCH --job-name=kfeat-matrix
#SBATCH --array=1-4
#SBATCH --cpus-per-task=2
#SBATCH --time=60
# From the folder with matrix.toml, on a file system that the nodes share:
#   sbatch --wait matrix.sbatch; kfeat merge shards/* -o out
exec kfeat matrix matrix.toml --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  -j "$SLURM_CPUS_PER_TASK" -o "shards/$SLURM_ARRAY_TASK_ID"
