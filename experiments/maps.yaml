# LKH on windows of the OpenStreetMap extracts in maps/. It needs the extra [lkh].
# For a whole country, windows of 10 km with 200 places or more are about as large as towns.

instances:
  windows: {generator: osm, extracts: "maps/*.osm*", min_cities: 100, max_cities: 700}

scenarios:
  windows-lkh:
    instances: windows
    solver: lkh
    runs: 20
    cutoff: {seconds: 2}
    target: {long_runs: 2}
    measure: seconds
    cores: [1, 2, 4, 8]
