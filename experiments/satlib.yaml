# SATLIB's instances (Hoos and Stützle 2000), with 500 runs each.
#   snakemake --cores all --configfile experiments/satlib.yaml

instances:
  uf250: {files: "../shared/data/satlib/uf250-1065/*.cnf"}
  sw100-lp5: {files: "../shared/data/satlib/sw100-8-lp5-c5/*.cnf"}

defaults:
  runs: 500
  cutoff: {steps: 1e8}

scenarios:
  uf250-probsat: {instances: uf250, solver: probsat}
  uf250-sparrow: {instances: uf250, solver: sparrow}
  sw100-g2wsat: {instances: sw100-lp5, solver: g2wsat, cores: [1, 2, 4, 8, 16]}
