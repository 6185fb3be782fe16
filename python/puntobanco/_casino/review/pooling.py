"""Stands a few terms in for very many, so that a rough convolution of them is quick and still right for long shots.

Terms of about the same size and shape make a pool. All the draws of a pool's terms are then taken to be of one term,
which keeps their total mean, variance and third moment, and nearly keeps the next two.
"""

import numpy as np

from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Array, Floats

_POOLS_OF_EACH_KIND = 10
_SKEWNESS_OF_A_LONG_SHOT = 2
# Three values can be a loss, an ordinary win and a long shot's prize.
_VALUES_OF_A_POOL = 3
_NEGLIGIBLE_CHANCE = 1e-14


def pooled(terms: Terms, times: Array) -> tuple[Terms, Array]:
    """Takes terms that are drawn so many `times` each. Returns at most twenty, and the number of draws of each."""
    _, pool_of_term = np.unique(_pool_of_each_term(terms, times), return_inverse=True)
    draws = np.bincount(pool_of_term, times)
    means = np.bincount(pool_of_term, times * terms.mean) / draws
    pool_of_value = pool_of_term[terms.owner]
    chance_within_its_pool = terms.chances * times[terms.owner] / draws[pool_of_value]

    owners = []
    values = []
    chances = []
    for pool, mean in enumerate(means):
        is_in_pool = pool_of_value == pool
        deviations, their_chances = _gauss_quadrature(terms.deviations[is_in_pool], chance_within_its_pool[is_in_pool])
        owners.append(np.full(len(deviations), pool))
        values.append(mean + deviations)
        chances.append(their_chances)
    few_terms = Terms.of_owners(np.concatenate(owners), np.concatenate(values), np.concatenate(chances))
    return few_terms, draws.astype(np.int64)


def _pool_of_each_term(terms: Terms, times: Array) -> Array:
    """Keeps long shots apart from the other terms. Each kind is cut, by size, into pools of about equal variance."""
    is_long_shot = np.abs(terms.moment(3)) > _SKEWNESS_OF_A_LONG_SHOT * terms.variance**1.5
    largest_first = np.argsort(terms.least - terms.most, kind="stable")
    pool = np.zeros(len(times), np.int64)
    for kind, is_of_kind in enumerate([is_long_shot, ~is_long_shot]):
        members = largest_first[is_of_kind[largest_first]]
        variances = times[members] * terms.variance[members]
        share_in_larger_terms = (variances.cumsum() - variances) / (variances.sum() or 1)
        place = (_POOLS_OF_EACH_KIND * share_in_larger_terms).astype(int).clip(max=_POOLS_OF_EACH_KIND - 1)
        pool[members] = kind * _POOLS_OF_EACH_KIND + place
    return pool


def _gauss_quadrature(values: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Returns up to three values, and their chances, that have the same first five moments as these.

    This is the Golub–Welsch method. The QR decomposition gives the orthogonal polynomials of the distribution.
    """
    powers = np.vander(values, _VALUES_OF_A_POOL, increasing=True)
    polynomials, _ = np.linalg.qr(np.sqrt(chances)[:, np.newaxis] * powers)
    jacobi_matrix = polynomials.T @ (values[:, np.newaxis] * polynomials)
    nodes, eigenvectors = np.linalg.eigh(jacobi_matrix)
    weights = eigenvectors[0] ** 2
    is_possible = weights > _NEGLIGIBLE_CHANCE
    return nodes[is_possible], weights[is_possible]
