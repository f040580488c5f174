"""Posteriors, estimates, cumulants and the parts of a generalized linear model."""

from collections.abc import Iterator
from contextlib import suppress
from math import comb

from families import moments
from families.further import estimates, means, overlap, priors
from families.further.blockwise import plus, scaled
from families.further.charts import free_point, is_part, parameters_in_theta
from families.further.letters import like_theta
from families.further.priors import Data
from families.model import Member, as_point, assigned, blocks, pairing
from proofs.claims import laws
from proofs.claims.conditions import closure, guarded
from proofs.claims.meaning import Meaning
from proofs.further.data import data_of, in_own_family, require, take_as_given
from symbolic.conditions import nonzero
from symbolic.errors import InputError, Unsupported
from symbolic.kernel.entries import items
from symbolic.numeric.enclosure import truth
from symbolic.numeric.scalars import infinite_sign
from symbolic.shapes import shape
from symbolic.terms import ONE, Op, Sym, Term, add, as_integer, exp, is_op, log
from symbolic.trees import free_symbols, substitute, without_guards

_HIGHEST_CUMULANT = 12


def _likelihoods(m: Meaning, law: Term) -> Iterator[priors.Likelihood]:
    if isinstance(law, Op) and law.head == "law":
        given = {key: without_guards(m.closed(v)) for key, v in laws.keywords_of(law).items()}
        return priors.as_written(laws.as_written(law).model, given)
    if not isinstance(law, Sym) or m.model.statistic is None:
        raise InputError(
            "the likelihood is a family, as in posterior(beta(a=a, b=b), bernoulli, …)"
        )
    if m.model.is_abstract or m.frame.usage.apart:
        raise Unsupported("no law of the catalog is known to be conjugate to this family")
    return priors.of_family(m.model)


def posterior(m: Meaning, first: Term, second: Term, *arguments: Term) -> Member:
    """By Bayes' rule, in the first parametrisation to which the prior is conjugate."""
    prior, misfit = laws.member_of(m, first), None
    for likelihood in _likelihoods(m, second):
        general, known = likelihood.in_letters()
        member = general.on(priors.sample_of(prior))
        if member is None or not priors.is_in_range(member, prior, m.kernel):
            continue
        data = data_of(m, "posterior", member, arguments)
        with suppress(Unsupported):
            try:
                step = _gain(m, member, prior, data)
            except InputError as error:
                misfit = error
                continue
            if step is not None:
                found = Member(
                    prior.model, plus(prior.theta, substitute(step, known)), prior.constants
                )
                take_as_given(m, overlap.in_domain(found), "further.proper")
                return found
    raise misfit or Unsupported("the prior was not found to be conjugate to the likelihood")


def _fits(m: Meaning, total: Term, theta: Term) -> bool:
    if is_op(theta, "list") and shape(total)[:1] == shape(theta)[:1]:
        return all(_fits(m, *pair) for pair in zip(items(total), items(theta), strict=True))
    sizes = shape(total), shape(theta)
    return len(sizes[0]) == len(sizes[1]) and all(map(m.kernel.equal, *sizes))


_MISFIT = "the data must have the shape of the family's statistic t, which `expfam derive` shows"


def _given_as(m: Meaning, total: Term, whole: Term, *terms: Term) -> dict[Sym, Term]:
    """With some parameters known, the data may be just the one block that these terms need."""
    if _fits(m, total, whole):
        return assigned(whole, total)
    used = [block for block in blocks(whole) if any(block in term.free for term in terms)]
    if len(used) != 1 or not _fits(m, total, used[0]):
        raise InputError(_MISFIT)
    return {used[0]: total}


def _stand_in(member: Member) -> Term:
    return member.value(like_theta(member.model, "sum_t"))


def _gain(m: Meaning, member: Member, prior: Member, data: Data) -> Term | None:
    if _fits(m, data.total, member.theta):
        return priors.gain(priors.log_likelihood(member, data), prior, m.kernel)
    whole = _stand_in(member)
    step = priors.gain(priors.log_likelihood(member, Data(data.count, whole)), prior, m.kernel)
    return None if step is None else substitute(step, _given_as(m, data.total, whole, step))


def _is_whole(m: Meaning, law: Term) -> bool:
    if not is_op(law, "law"):
        return isinstance(law, Sym) and not is_part(m.model)
    model = laws.as_written(law).model
    first = next(priors.as_written(model, laws.keywords_of(law)), None)
    return first is not None and len(first.unknowns) == len(
        (model.ordinary or model.natural).symbols
    )


def mle(m: Meaning, law: Term, *arguments: Term) -> Member:
    """The likelihood is concave in θ, and level where the mean of t is that of the data."""
    if not _is_whole(m, law):
        return _mle_of_part(m, law, arguments)
    member = laws.member_of(m, law)
    data = data_of(m, "mle", member, arguments)
    if not _fits(m, data.total, member.theta):
        raise InputError(_MISFIT)
    found = means.with_mean(member, scaled(1 / data.count, data.total))
    require(m, (nonzero(data.count), *found.conditions))
    return found


def _in_only_symbol(law: Term) -> priors.Likelihood | None:
    """Of poisson(rate=a^2), whose unknown doesn't stand alone."""
    member = laws.as_written(law)
    unknowns = tuple(free_symbols(member.theta))
    is_plain = len(unknowns) == 1 and not free_symbols(*member.constants.values())
    return priors.Likelihood(member, unknowns) if is_plain else None


def _mle_of_part(m: Meaning, law: Term, arguments: tuple[Term, ...]) -> Member:
    likelihood = next(_likelihoods(m, law), None) or _in_only_symbol(law)
    if likelihood is None or (isinstance(law, Sym) and free_point(m.model) is m.model.theta):
        raise Unsupported("it is unclear what to estimate: leave its keyword out")
    member, mean = likelihood.member, _stand_in(likelihood.member)
    data = data_of(m, "mle", member, arguments)
    if (found := estimates.estimate(likelihood, mean)) is None:
        raise Unsupported("no root of the score was proved to be the maximum")
    values = _given_as(m, scaled(1 / data.count, data.total), mean, found.root, *found.conditions)
    require(m, (nonzero(data.count), *(substitute(c, values) for c in found.conditions)))
    best = assigned(as_point(likelihood.unknowns), substitute(found.root, values))
    return Member(member.model, substitute(member.theta, best), member.constants)


def parameters(m: Meaning, law: Term) -> Term:
    """The ordinary parameters, or θ where the family has none."""
    member = in_own_family(m, law)
    if member.model.ordinary is None:
        return guarded(member.theta)
    if (found := parameters_in_theta(member.model)) is None:
        raise Unsupported("the ordinary parameters are not known as functions of θ")
    return guarded(member.value(found))


def mgf(m: Meaning, law: Term, written: Term) -> Term:
    """E[exp(s·x)], of the sample."""
    member, point = laws.member_of(m, law), m.closed(written)
    if not _fits(m, point, sample := laws.sample_of(member)):
        raise InputError("the argument of a generating function has the shape of the sample")
    body = exp(pairing(without_guards(point), sample))
    found = moments.moment(member, body, m.kernel.domain, lenient=True)
    m.need(*found.conditions)
    m.provisos.finite += found.conditions
    if found.is_infinite:
        return found.value
    return guarded(laws.finite(m, found.value), point, *laws.series_in(found.value))


def cgf(m: Meaning, law: Term, written: Term) -> Term:
    value = mgf(m, law, written)
    return value if infinite_sign(value) else guarded(log(without_guards(value)), value)


def cumulant(m: Meaning, written: Term, law: Term, *of: Term) -> Term:
    """Of the sample, or of a function of it, from the moments up to that order."""
    order, member = as_integer(m.closed(written)) or 0, laws.member_of(m, law)
    if not 1 <= order <= _HIGHEST_CUMULANT:
        raise InputError(f"the order of a cumulant is a whole number from 1 to {_HIGHEST_CUMULANT}")
    sample = laws.sample_of(member)
    body = of[0] if of else sample
    if of[1:] or shape(body):
        raise InputError("a cumulant is that of one scalar: cumulant(k, P) or cumulant(k, P, f)")
    variable = Sym("x") if of and not isinstance(law, Sym) and isinstance(sample, Sym) else sample
    closed, where = laws.on_support(m, member, body, variable)
    raw = [laws.mean(m, member, closed**k, where) for k in range(order, 0, -1)][::-1]
    if any(map(infinite_sign, raw)):
        raise Unsupported("a moment is infinite")
    moment, found = [ONE, *map(without_guards, raw)], list[Term]([ONE])
    for k in range(1, order + 1):
        lower = (comb(k - 1, j - 1) * found[j] * moment[k - j] for j in range(1, k))
        found.append(m.kernel.simplify(moment[k] - add(*lower)))
    return guarded(found[-1], *raw)


def canonical_link(m: Meaning, law: Term) -> Term:
    return guarded(in_own_family(m, law, alone=True).theta)


def variance_function(m: Meaning, law: Term) -> Term:
    member = in_own_family(m, law, alone=True)
    statistic = member.value(member.model.statistic or ONE)
    return laws.finite(m, moments.covariance(member, statistic, m.kernel.domain))


def deviance(m: Meaning, written: Term, law: Term) -> Term:
    """Twice what the log-likelihood falls short of its maximum by, where t has this value."""
    member, value = in_own_family(m, law, alone=True), m.closed(written)
    if not _fits(m, value, member.theta):
        raise InputError(_MISFIT)
    conditions = means.with_mean(member, without_guards(value)).conditions
    if any(not c.free and truth(c) is False and truth(closure(c)) for c in conditions):
        raise Unsupported(
            "on the boundary the deviance is a limit, which `eval` finds as 2*B_F*(y : eta)"
        )
    require(m, conditions)
    return guarded(2 * without_guards(means.gap(value, member)), value)
