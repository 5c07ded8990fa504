# yaml-language-server: $schema=config.schema.json
# The demo: small versions of the studies of Arbelaez et al. 2016 and of Qi et al. 2017.
# docs/config.md lists every key. Paths are relative to the working folder.

seed: 1  # every instance, run and fold derives from it

instances:
  sat3: {generator: random_ksat, k: 3, variables: 150, ratio: 4.2, count: 48}
  sat5: {generator: random_ksat, k: 5, variables: 50, ratio: 20, count: 32}
  small-world: {generator: small_world, vertices: 100, p: 0.0625, count: 32}
  uf: {generator: satlib_uf, variables: [50, 75, 100], count: 18}
  # tours: {generator: portgen, cities: [500, 1200], count: 60}  # for lkh; see docs/tsp.md
  # mine: {files: "data/**/*.cnf"}

# probsat, sparrow, g2wsat, walksat, saps, gsat, hill_climber and lkh need no entry.
solvers:
  climber: {builtin: hill_climber, grid: {flips: [1, m]}}  # a scenario for each
  # greedy: {builtin: probsat, cb: 2.3}
  # minisat:
  #   command: "minisat -rnd-init -rnd-seed={seed} {instance}"
  #   solved: {exit_codes: [10, 20]}
  #   steps: 'conflicts\s*:\s*(\d+)'

# What a scenario does not say for itself.
defaults:
  runs: 200              # per instance; raising it keeps the runs that have finished
  design: adaptive       # most of them are cut short, for a quarter of the time of `uniform`
  cutoff: {steps: 1e6}   # and/or CPU seconds; raising it repeats only the censored runs
  cores: [1, 10, 20, 30, 40]
  folds: 5               # of the cross-validation
  weigh_features: false  # whether to train again with and without each group, to show its worth

scenarios:
  sat3-probsat:
    instances: sat3
    solver: probsat
    weigh_features: true
    # The paper's comparison of regressors, which need full runs. `paper` is Pace regression.
    design: uniform
    models: [paper, default, simple_linear, linear, gaussian_process, rbf_network]
  sat3-sparrow: {instances: sat3, solver: sparrow}
  sat5-probsat: {instances: sat5, solver: probsat}
  sw-g2wsat: {instances: small-world, solver: g2wsat, cores: [1, 2, 4, 8, 16]}
  climbers:
    instances: uf
    solver: climber
    runs: 20
    cutoff: {steps: 1e5}
    cores: [1, 8]
    models: [default]
    features: [sizes]
    folds: 3
    curves: true  # also keep each run's quality over time, and forecast that
