# snakemake --profile slurm
executor: slurm
jobs: 200          # at once; mind your site's limit
local-cores: 2     # for the tiny rules that stay on the login node
retries: 3         # each with more time and memory; finished runs are kept
keep-going: true
latency-wait: 60   # seconds for a file to appear on a shared file system

# Each rule asks for its own time and memory. A scenario's `slurm:` key overrides these:
default-resources:
  mem_mb: 1000
  runtime: 10
  # slurm_partition: compute
  # slurm_account: my-project

# On a cluster without accounting (sacct), also:
# slurm-status-command: squeue
# slurm-no-account: true
