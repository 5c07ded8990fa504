# The two TSP scenarios of Arbelaez et al. 2016, at the paper's scale. It needs the extra [lkh].
# The paper's 74 cities are not published: put extracts of your own into maps/ (see docs/tsp.md).

published: experiments/published.csv

instances:
  uniform: {generator: portgen, cities: [500, 5000], count: 500}
  maps: {generator: osm, extracts: "maps/*.osm.pbf", min_cities: 200, max_cities: 5000}

defaults:
  solver: lkh
  runs: 500
  cutoff: {seconds: 3600}
  measure: seconds  # trials leave preprocessing out
  cores: [1, 2, 4, 8, 16]

scenarios:
  uniform-lkh: {instances: uniform}
  maps-lkh: {instances: maps, runs: 300}
