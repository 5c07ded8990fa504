# The study of Qi, Weise and Li 2017: 6 setups x 100 instances x 20 runs, in under a CPU hour.
#   snakemake --cores all --configfile experiments/anytime.yaml

instances:
  uf: {generator: satlib_uf, count: 100}  # ten of each size; or SATLIB's own, by `files`

solvers:
  climber:
    builtin: hill_climber
    grid: {flips: [1, 2, m], restarts: [false, true]}

scenarios:
  hc:
    instances: uf
    solver: climber
    runs: 20
    cutoff: {steps: 2e7}
    cores: [1, 2, 4, 8, 16]
    models: [default]
    features: [sizes, messages]
    curves: {windows: [[50, 100], [10, 100], [100, 1000]], qualities: [2, 10]}
