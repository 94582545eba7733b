#!/usr/bin/env bash
# sweep.sh as a Slurm job array, with a shard a task. Build first, and submit from the checkout:
#   sbatch --array=1-8 scripts/sweep.sbatch SUITE FOLDER [OPTIONS OF RUN]
# Submit it again to resume. To repeat only some tasks, set SPBENCH_SHARDS to the first count.
#SBATCH --job-name=spbench
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=spbench-%A-%a.log
set -euo pipefail

# Slurm runs a copy of this file, so its own path says nothing.
root=${SPBENCH_ROOT:-$SLURM_SUBMIT_DIR}
export SPBENCH=${SPBENCH:-$root/build/spbench}
export SPBENCH_SHARD=${SLURM_ARRAY_TASK_ID:?submit it with --array=1-N}/${SPBENCH_SHARDS:-$SLURM_ARRAY_TASK_MAX}
exec "$root/scripts/sweep.sh" "$@"
