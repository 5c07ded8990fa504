# LKH on random instances, in about 6 CPU hours. It needs the extra [lkh].
#   snakemake --cores all --configfile experiments/accuracy-tsp.yaml

instances:
  uniform: {generator: portgen, cities: [500, 1200], count: 120}

scenarios:
  uniform-lkh:
    instances: uniform
    solver: lkh
    runs: 60
    cutoff: {seconds: 12}
    target: {long_runs: 2}
    measure: seconds
    cores: [1, 2, 4, 8, 16]
