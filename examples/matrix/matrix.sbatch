#!/bin/sh
#SBATCH --job-name=kfeat-matrix
#SBATCH --array=1-4
#SBATCH --cpus-per-task=2
#SBATCH --time=60
# From the folder with matrix.toml, on a file system that the nodes share:
#   sbatch --wait matrix.sbatch; kfeat merge shards/* -o out
# To redo shard 3:   sbatch --wait --array=3 matrix.sbatch
# For eight shards:  sbatch --wait --array=1-8 matrix.sbatch 8

# This is not the array's size, which is 1 when a single shard is redone.
shards=${1:-4}
exec kfeat matrix matrix.toml --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  -j "$SLURM_CPUS_PER_TASK" -o "shards/$SLURM_ARRAY_TASK_ID"
