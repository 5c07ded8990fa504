# The five SAT scenarios of Arbelaez et al. 2016, at their full size. This needs a cluster.
#   runcast check --configfile experiments/paper-sat.yaml
#   snakemake --profile slurm --configfile experiments/paper-sat.yaml

published: experiments/published.csv

instances:
  sat3: {generator: random_ksat, k: 3, variables: 10000, ratio: 4.2, count: 500}
  sat5: {generator: random_ksat, k: 5, variables: 500, ratio: 20, count: 500}
  small-world: {generator: small_world, count: 500}

defaults:
  runs: 500
  cutoff: {seconds: 3600}
  models: [paper, default, simple_linear, linear, gaussian_process, rbf_network]

scenarios:
  sat3-sparrow: {instances: sat3, solver: sparrow}
  sat3-probsat: {instances: sat3, solver: probsat}
  sat5-sparrow: {instances: sat5, solver: sparrow}
  sat5-probsat: {instances: sat5, solver: probsat}
  sw-g2wsat: {instances: small-world, solver: g2wsat, cores: [1, 2, 4, 8, 16]}
