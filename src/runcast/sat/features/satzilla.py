"""The 74 features of SATzilla 2012's `-base -ls -lobjois`, without its 7 clock readings."""

from runcast.sat.features import graphs, lobjois, local_minima
from runcast.sat.features.graphs import clause_graph_features, variable_graph_features
from runcast.sat.features.lobjois import lobjois_features
from runcast.sat.features.local_minima import gsat_features, saps_features
from runcast.sat.features.propagation import simplified
from runcast.sat.features.structure import structure_features
from runcast.sat.formula import Formula

# Saved with a model. Raise the version when a definition changes.
SETTINGS = {
    "version": 1,
    "graph_work": graphs.WORK,
    "probe_work": local_minima.WORK,
    "probe_runs": [local_minima.MIN_RUNS, local_minima.MAX_RUNS],
    "dive_work": lobjois.WORK,
    "dives": [lobjois.MIN_PROBES, lobjois.MAX_PROBES],
}


def satzilla_features(formula: Formula) -> dict[str, float]:
    core = simplified(formula)
    return {
        **structure_features(formula, core),
        **variable_graph_features(core),
        **clause_graph_features(core),
        **saps_features(formula),
        **gsat_features(formula),
        **lobjois_features(formula, core),
    }
