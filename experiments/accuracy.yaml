# probSAT on the two random families of Arbelaez et al. 2016, in about 7 CPU hours.
#   snakemake --cores all --configfile experiments/accuracy.yaml
# recorded/ holds these runs, so that benchmarks/accuracy.py need not repeat them.

instances:
  sat3: {generator: random_ksat, k: 3, variables: 10000, ratio: 4.2, count: 120}
  sat5: {generator: random_ksat, k: 5, variables: 500, ratio: 20, count: 120}

scenarios:
  sat3-probsat:
    instances: sat3
    solver: probsat
    runs: 12
    cutoff: {steps: 3e8}
    short_runs: {runs: 200, cutoff: {steps: 8e6}}
  sat5-probsat:
    instances: sat5
    solver: probsat
    runs: 20
    cutoff: {steps: 1e8}
    short_runs: {runs: 200, cutoff: {steps: 4e5}}
