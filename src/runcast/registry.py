"""Everything that config can name. An entry is imported only when it is used."""

import pkgutil
from typing import Any, NamedTuple

OTHER = "other"  # a problem whose files runcast does not read


class Entry(NamedTuple):
    target: str
    problem: str = OTHER
    # A feature group that has one is given the scenario's solver, or this if that is not built in.
    stand_in: str | None = None
    optimises: bool = False  # a solver whose runs end at a target quality
    is_extra: bool = False  # a solver that needs a package which runcast's conda environment lacks
    spare_mb: int = 0  # that a solver may need beyond what the size of an instance suggests

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    def load(self) -> Any:
        return pkgutil.resolve_name(self.target)


class ProblemEntry(NamedTuple):
    format: Entry
    suffixes: tuple[str, ...] = ()
    default_groups: tuple[str, ...] = ()
    paper_group: str | None = None  # the features that the model `paper` is given
    size_feature: str | None = None
    likely_suffixes: tuple[str, ...] = ()  # that a command takes for it, though config does not

    def file_format(self) -> Any:
        return self.format.load()()

    @property
    def usual_groups(self) -> list[str]:
        return [*filter(None, [self.paper_group]), *self.default_groups]


PROBLEMS = {
    "sat": ProblemEntry(
        Entry("runcast.sat.format:CnfFormat"),
        (".cnf", ".dimacs"),
        ("sizes", "messages", "decimation", "counting", "probes"),
        "satzilla",
        "variables",
    ),
    "tsp": ProblemEntry(
        Entry("runcast.tsp.format:TspFormat"),
        (".tsp", ".osm.pbf", ".osm", ".pbf"),
        ("geometry", "bounds", "tours"),
        "hutter",
        "cities",
        (".csv", ".tsv"),
    ),
    OTHER: ProblemEntry(Entry("runcast.instances.format:Format")),
}

GENERATORS = {
    "random_ksat": Entry("runcast.sat.generators:RandomKsat", "sat"),
    "satlib_uf": Entry("runcast.sat.generators:SatlibUf", "sat"),
    "small_world": Entry("runcast.sat.generators:SmallWorld", "sat"),
    "portgen": Entry("runcast.tsp.generators:Portgen", "tsp"),
    "portcgen": Entry("runcast.tsp.generators:Portcgen", "tsp"),
    "osm": Entry("runcast.tsp.maps:MapWindows", "tsp"),
}

SOLVERS = {
    "probsat": Entry("runcast.sat.solvers.probsat:ProbSat", "sat"),
    "sparrow": Entry("runcast.sat.solvers.sparrow:Sparrow", "sat"),
    "g2wsat": Entry("runcast.sat.solvers.g2wsat:G2Wsat", "sat"),
    "walksat": Entry("runcast.sat.solvers.walksat:WalkSat", "sat"),
    "saps": Entry("runcast.sat.solvers.saps:Saps", "sat"),
    "gsat": Entry("runcast.sat.solvers.gsat:Gsat", "sat"),
    "hill_climber": Entry("runcast.sat.solvers.hill_climber:HillClimber", "sat"),
    "lkh": Entry("runcast.tsp.lkh:Lkh", "tsp", optimises=True, is_extra=True, spare_mb=1000),
}

FEATURE_GROUPS = {
    "satzilla": Entry("runcast.sat.features.satzilla:satzilla_features", "sat"),
    "sizes": Entry("runcast.sat.features.sizes:size_features", "sat"),
    "messages": Entry("runcast.sat.features.messages:message_features", "sat"),
    "decimation": Entry("runcast.sat.features.decimation:decimation_features", "sat"),
    "counting": Entry("runcast.sat.features.counting:counting_features", "sat"),
    "probes": Entry("runcast.sat.features.probes:probe_features", "sat", stand_in="probsat"),
    "hutter": Entry("runcast.tsp.features.hutter:hutter_features", "tsp"),
    "geometry": Entry("runcast.tsp.features.geometry:geometry_features", "tsp"),
    "bounds": Entry("runcast.tsp.features.bounds:bound_features", "tsp"),
    "tours": Entry("runcast.tsp.features.tours:tour_features", "tsp"),
}

# For the paper's protocol. The one named "paper" is its own choice.
REGRESSORS = {
    "paper": Entry("runcast.models.pace:PaceRegression"),
    "simple_linear": Entry("runcast.models.regressors:simple_linear"),
    "linear": Entry("runcast.models.regressors:linear"),
    "gaussian_process": Entry("runcast.models.regressors:gaussian_process"),
    "rbf_network": Entry("runcast.models.regressors:rbf_network"),
}
