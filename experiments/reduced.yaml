# The seven scenarios of Arbelaez et al. 2016 for a workstation, in about 15 CPU hours.
#   snakemake --cores all --configfile experiments/reduced.yaml
# It needs the extra [lkh]. Any OpenStreetMap extracts will do for `maps`. See docs/study.md.

published: experiments/published.csv

instances:
  sat3: {generator: random_ksat, k: 3, variables: 10000, ratio: 4.2, count: 120}
  sat5: {generator: random_ksat, k: 5, variables: 500, ratio: 20, count: 120}
  small-world: {generator: small_world, count: 500}
  uniform: {generator: portgen, cities: [500, 1200], count: 120}
  maps: {generator: osm, extracts: "../shared/data/osm/*.osm*", min_cities: 100, max_cities: 700}

scenarios:
  sat3-sparrow:
    instances: sat3
    solver: sparrow
    runs: 5
    cutoff: {steps: 1e8}
    short_runs: {runs: 40, cutoff: {steps: 5e6}}
  sat3-probsat:
    instances: sat3
    solver: probsat
    runs: 12
    cutoff: {steps: 3e8}
    short_runs: {runs: 200, cutoff: {steps: 8e6}}
  sat5-sparrow:
    instances: sat5
    solver: sparrow
    runs: 12
    cutoff: {steps: 6e7}
    short_runs: {runs: 200, cutoff: {steps: 4e5}}
  sat5-probsat:
    instances: sat5
    solver: probsat
    runs: 20
    cutoff: {steps: 1e8}
    short_runs: {runs: 200, cutoff: {steps: 4e5}}
  uniform-lkh:
    instances: uniform
    solver: lkh
    runs: 44
    cutoff: {seconds: 5}
    target: {long_runs: 2}
    measure: seconds
    cores: [1, 2, 4, 8, 16]
  sw-g2wsat:
    instances: small-world
    solver: g2wsat
    runs: 500
    cutoff: {steps: 1e8}
    cores: [1, 2, 4, 8, 16]
  maps-lkh:
    instances: maps
    solver: lkh
    runs: 100
    cutoff: {seconds: 2}
    target: {long_runs: 2}
    measure: seconds
    cores: [1, 2, 4, 8, 16]
