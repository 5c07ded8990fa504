"""The 74 features of SATzilla 2012's `-base -ls -lobjois`, without its 7 clock readings."""

from runcast.sat.features.graphs import clause_graph_features, variable_graph_features
from runcast.sat.features.lobjois import lobjois_features
from runcast.sat.features.probes import gsat_features, saps_features
from runcast.sat.features.propagation import simplified
from runcast.sat.features.structure import structure_features
from runcast.sat.formula import Formula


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
