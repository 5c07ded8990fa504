"""Random k-SAT and small-world graph colouring."""

import itertools
from abc import abstractmethod
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator
from pysat.solvers import Cadical153

from runcast.errors import RuncastError
from runcast.instances.generator import Generator
from runcast.runs.outcome import Cutoff
from runcast.sat.dimacs import MAX_VARIABLES, format_dimacs
from runcast.sat.formula import Formula
from runcast.sat.solvers.probsat import ProbSat
from runcast.settings import Count, Listed, Positive, Probability

MAX_ATTEMPTS = 200
MAX_LITERALS = 50_000_000
# The sizes at which refuting a formula near the threshold takes some ten seconds.
DECIDABLE_VARIABLES_BY_K = {1: MAX_VARIABLES, 2: 100_000, 3: 275, 4: 110, 5: 70, 6: 50, 7: 40}
DECIDABLE_VERTICES = 150
UF_CLAUSES = {20: 91, 50: 218, 75: 325, 100: 430, 125: 538, 150: 645, 175: 753, 200: 860}
UF_CLAUSES |= {225: 960, 250: 1065}


class FormulaGenerator(Generator):
    suffix = ".cnf"

    # Whether to keep only satisfiable formulas; by default, where that is affordable.
    only_satisfiable: bool | None = None

    @abstractmethod
    def draw(self, random: np.random.RandomState) -> Formula: ...

    @property
    @abstractmethod
    def is_decidable(self) -> bool: ...

    def is_wanted(self, formula: Formula) -> bool:
        return is_satisfiable(formula)

    def generate(self, random: np.random.RandomState) -> bytes:
        filtering = self.is_decidable if self.only_satisfiable is None else self.only_satisfiable
        for _ in range(MAX_ATTEMPTS):
            formula = self.draw(random)
            if not filtering or self.is_wanted(formula):
                return format_dimacs(formula)
        raise RuncastError(
            f"{self.generator}: the filter rejected {MAX_ATTEMPTS} formulas in a row; choose other "
            "parameters, or set only_satisfiable: false"
        )


class RandomKsat(FormulaGenerator):
    """Each clause has k distinct variables, each negated with probability 1/2."""

    version = 1

    k: Annotated[Count, Field(le=100)]
    variables: Annotated[Count, Field(le=MAX_VARIABLES)]
    ratio: Positive

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.k > self.variables:
            raise ValueError("k cannot exceed variables")
        if self.k * self.variables * self.ratio > MAX_LITERALS:
            raise ValueError(f"k x variables x ratio is above the limit of {MAX_LITERALS:,}")
        return self

    @property
    def file_bytes(self) -> int:
        return round(8 * self.k * self.variables * self.ratio)

    @property
    def is_decidable(self) -> bool:
        return self.variables <= DECIDABLE_VARIABLES_BY_K.get(self.k, 25)

    def draw(self, random: np.random.RandomState) -> Formula:
        clauses = round(self.ratio * self.variables)
        chosen = np.zeros((clauses, self.k + 1), np.int32)
        for column in range(self.k):
            # Draw a rank among the unused variables, then step over the used ones.
            variable = random.randint(1, self.variables - column + 1, clauses, dtype=np.int32)
            for used in np.sort(chosen[:, :column]).T:
                variable += variable >= used
            chosen[:, column] = variable
        signs = 1 - 2 * random.randint(2, size=chosen.shape, dtype=np.int32)
        return Formula(self.variables, (chosen * signs).ravel())


class SatlibUf(Generator):
    """Satisfiable random 3-SAT at the sizes of SATLIB's uf sets, which take turns."""

    version, suffix = 1, ".cnf"

    variables: Annotated[list[Count], Listed, Field(min_length=1)] = list(UF_CLAUSES)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not UF_CLAUSES.keys() >= set(self.variables):
            raise ValueError(f"variables must be among {list(UF_CLAUSES)}")
        return self

    @property
    def file_bytes(self) -> int:
        return 16 * UF_CLAUSES[max(self.variables)]

    def nth(self, number: int) -> Generator:
        size = self.variables[number % len(self.variables)]
        ratio = UF_CLAUSES[size] / size
        return RandomKsat(generator=self.generator, count=1, k=3, variables=size, ratio=ratio)

    def generate(self, random: np.random.RandomState) -> bytes:
        return self.nth(0).generate(random)


class SmallWorld(FormulaGenerator):
    """A ring lattice morphed into a random graph by the share p (Gent, Hoos, Prosser, Walsh 1999).

    The defaults give SATLIB's sw100-8-lp5-c5.
    """

    version = 1

    vertices: Annotated[Count, Field(le=100_000)] = 100
    degree: Annotated[Count, Field(le=100, multiple_of=2)] = 8
    colours: Annotated[Count, Field(ge=2, le=20)] = 5
    p: Probability = 2**-5

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.degree >= self.vertices:
            raise ValueError("degree must be below vertices")
        return self

    @property
    def file_bytes(self) -> int:
        return 8 * self.vertices * self.colours * (self.colours + self.degree)

    @property
    def is_decidable(self) -> bool:
        return self.vertices <= DECIDABLE_VERTICES and self.colours <= 7

    def draw(self, random: np.random.RandomState) -> Formula:
        n = self.vertices
        lattice = {_edge(i, (i + d) % n) for i in range(n) for d in range(1, self.degree // 2 + 1)}
        uniform: set[tuple[int, int]] = set()
        while missing := len(lattice) - len(uniform):
            uniform |= {_edge(u, v) for u, v in random.randint(n, size=(missing, 2)) if u != v}
        new, old = sorted(uniform - lattice), sorted(lattice - uniform)
        rewired = int(self.p * len(new) + 0.5)
        edges = sorted(lattice & uniform)
        edges += [new[i] for i in random.permutation(len(new))[:rewired]]
        edges += [old[i] for i in random.permutation(len(old))[rewired:]]
        return colouring_formula(n, sorted(edges), self.colours)

    def is_wanted(self, formula: Formula) -> bool:
        """As in SATLIB, the graph must need every colour."""
        last_colour = range(self.colours, formula.variables + 1, self.colours)
        one_less = [*formula.clause_lists(), *([-variable] for variable in last_colour)]
        return is_satisfiable(formula) and not is_satisfiable(
            Formula.from_clauses(formula.variables, one_less)
        )


def _edge(u: int, v: int) -> tuple[int, int]:
    return int(min(u, v)), int(max(u, v))


def colouring_formula(vertices: int, edges: list[tuple[int, int]], colours: int) -> Formula:
    """Variable `colours * i + j` says that vertex i, from 0, has colour j, from 1."""
    clauses: list[list[int]] = []
    for vertex in range(vertices):
        own = range(colours * vertex + 1, colours * vertex + colours + 1)
        clauses += [*([-a, -b] for a, b in itertools.combinations(own, 2)), list(own)]
    for (u, v), colour in itertools.product(edges, range(1, colours + 1)):
        clauses.append([-(colours * u + colour), -(colours * v + colour)])
    return Formula.from_clauses(vertices * colours, clauses)


def is_satisfiable(formula: Formula) -> bool:
    """Local search settles most satisfiable formulas far sooner than the complete solver."""
    if ProbSat().bind(formula)(1, Cutoff(steps=100 * formula.clauses + 1)).status == "solved":
        return True
    with Cadical153(bootstrap_with=formula.clause_lists()) as solver:
        return bool(solver.solve())
