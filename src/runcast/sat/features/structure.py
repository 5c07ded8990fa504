"""SATzilla's features of size, balance and closeness to a Horn formula."""

from typing import Any

import numpy as np

from runcast.sat.features.summary import summarise_counts, summarise_shares
from runcast.sat.formula import Formula


def structure_features(formula: Formula, core: Formula) -> dict[str, float]:
    index = core.index
    variables, clauses, lengths = index.variables, index.clauses, index.lengths
    positives = np.diff(np.r_[0, np.cumsum(index.literals & 1 == 0)][index.clause_start])
    by_sign = np.diff(index.occurrence_start).reshape(-1, 2).astype(np.int64)
    occurrences = by_sign.sum(axis=1)
    is_horn = positives <= 1
    in_horn = np.bincount(index.literals[np.repeat(is_horn, lengths)] >> 1, minlength=variables)
    return {
        "nvarsOrig": formula.variables,
        "nclausesOrig": formula.clauses,
        "nvars": variables,
        "nclauses": clauses,
        "reducedVars": _ratio(formula.variables - variables, variables),
        "reducedClauses": _ratio(formula.clauses - clauses, clauses),
        "vars-clauses-ratio": _ratio(variables, clauses),
        **summarise_shares("POSNEG-RATIO-CLAUSE", _imbalance(positives, lengths)),
        **summarise_counts("VCG-CLAUSE", lengths, variables),
        "UNARY": _ratio(np.sum(lengths <= 1), clauses),
        "BINARY+": _ratio(np.sum(lengths <= 2), clauses),
        "TRINARY+": _ratio(np.sum(lengths <= 3), clauses),
        **summarise_counts("VCG-VAR", occurrences, clauses),
        **summarise_shares("POSNEG-RATIO-VAR", _imbalance(by_sign[:, 0], occurrences), "stdev"),
        **summarise_counts("HORNY-VAR", in_horn, clauses),
        "horn-clauses-fraction": _ratio(is_horn.sum(), clauses),
    }


def _imbalance(positive: np.ndarray, total: np.ndarray) -> np.ndarray:
    return 2 * np.abs(0.5 - positive / total)


def _ratio(part: Any, whole: int) -> float:
    return part / whole if whole else np.nan
