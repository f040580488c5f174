"""A part of a family, such as gamma(shape=2), as an exponential family of its own."""

from dataclasses import dataclass, replace
from functools import lru_cache

from families.further.charts import is_part
from families.model import Chart, Member, Model, assigned, pairing
from symbolic.kernel import Context
from symbolic.kernel.calculus import derivative
from symbolic.terms import ONE, ZERO, Sym, Term, add, exp, mul
from symbolic.textbook import textbook
from symbolic.trees import substitute


@dataclass(frozen=True)
class Section:
    """The `model`'s θ is one block of the whole θ, all of which is then the affine `embedding`.

    Where the block `moves_alone`, its statistic and its η are those of the whole family too.
    """

    model: Model
    embedding: Term
    moves_alone: bool

    def holding(self, member: Member, kernel: Context) -> Member | None:
        """A member of the whole family as one of this, if it is shown to be one."""
        own = Member(self.model, assigned(member.model.theta, member.theta)[self.block])
        return own if kernel.equal(own.value(self.embedding), member.theta) else None

    @property
    def block(self) -> Sym:
        assert isinstance(self.model.theta, Sym)
        return self.model.theta


@lru_cache(maxsize=128)
def section(model: Model) -> Section | None:
    """Where the free parameters move one block of θ, or several numbers along a straight line."""
    chart, statistic = model.ordinary, model.statistic
    if not chart or not statistic or isinstance(model.theta, Sym) or not is_part(model):
        return None
    kernel = model.kernel(*chart.domain)
    values = assigned(model.theta, textbook(chart.theta, kernel.domain))
    moving = [b for b, value in values.items() if not value.free.isdisjoint(chart.symbols)]
    if not moving or (moving[1:] and any(s.shape for s in (*moving, *chart.symbols))):
        return None
    block, by = moving[-1], chart.symbols[0]
    if moving[1:] and kernel.is_zero(derivative(values[block], by)):
        return None
    slopes = {
        b: kernel.simplify(derivative(values[b], by) / derivative(values[block], by))
        for b in moving[:-1]
    }
    rest = {b: value for b, value in values.items() if b is not block}
    rest |= {b: kernel.simplify(values[b] - slope * values[block]) for b, slope in slopes.items()}
    if any(not term.free.isdisjoint(chart.symbols) for term in (*slopes.values(), *rest.values())):
        return None
    line = rest | {b: rest[b] + slope * block for b, slope in slopes.items()}
    statistics, fixed = assigned(model.theta, statistic), model.kernel()
    domain = tuple(c for c in (substitute(c, line) for c in model.domain) if not fixed.holds(c))
    tilt = add(*(pairing(value, statistics[b]) for b, value in rest.items() if value is not ZERO))
    own = replace(
        model,
        theta=block,
        log_normalizer=textbook(substitute(model.log_normalizer, line), (*fixed.domain, *domain)),
        domain=domain,
        statistic=add(statistics[block], *(slope * statistics[b] for b, slope in slopes.items())),
        carrier=mul(model.carrier or ONE, exp(tilt)),
        parameters=(),
        ordinary=Chart(chart.symbols, chart.domain, assigned(model.theta, chart.theta)[block]),
        general=None,
        values={},
    )
    return Section(own, substitute(model.theta, line), moves_alone=not slopes)
