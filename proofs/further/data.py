"""The keywords of a call, the data that they give, and what its value needs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from families.declaration.keys import suggestion
from families.further import priors
from families.further.blockwise import scaled
from families.further.priors import Data
from families.further.sections import section
from families.model import Member, assigned
from proofs.claims import laws
from proofs.claims.meaning import Meaning
from symbolic.errors import InputError, Unsupported
from symbolic.integration.integral import tidied
from symbolic.kernel.explicit import folded
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import witness
from symbolic.phrases import phrase
from symbolic.shapes import shape
from symbolic.terms import ONE, Op, Term, is_op, op
from symbolic.trees import has_head, substitute, without_guards

DATA = ("n", "sum_t", "mean_t", "x")


def keywords_apart(
    name: str, arguments: Sequence[Term], known: Sequence[str]
) -> tuple[tuple[Term, ...], dict[str, Term]]:
    """The arguments that have no keyword, and the others by theirs."""
    slots = [a.args for a in arguments if isinstance(a, Op) and a.head == "keyword"]
    given = {str(key): value for key, value in slots}
    for key in given.keys() - known:
        raise InputError(f"{name} has no keyword `{key}`. {suggestion(key, known)}")
    if len(given) < len(slots):
        raise InputError(f"a keyword of {name} is given twice")
    return tuple(a for a in arguments if not is_op(a, "keyword")), given


def require(m: Meaning, conditions: Iterable[Term], are_true: bool = False) -> None:
    """Conditions that `are_true` by convexity are told to the kernel, and not asked of it."""
    open_ = [without_guards(c) for c in conditions if not m.kernel.holds(without_guards(c))]
    if are_true and not m.local:
        m.provisos.facts += open_
    else:
        m.need(*open_)


def take_as_given(m: Meaning, conditions: Iterable[Term], wording: str) -> None:
    """What any real data meet is assumed, and said to be, unless the claim rules it out.

    Given values that break it make the claim be closed anew, on a domain that does rule it out.
    """
    open_ = tuple(tidied(c, m.kernel) for c in conditions if not m.kernel.holds(c))
    m.need(*open_)
    m.provisos.finite += open_
    if open_ and not m.local and witness((*m.kernel.domain, *open_)) is not None:
        m.provisos.facts += open_
        m.provisos.assumptions.append(phrase(wording, conditions=op("and", *open_)))


def defined(m: Meaning, written: Term) -> Term:
    require(m, m.kernel.undischarged(value := m.closed(written)))
    return without_guards(value)


def in_own_family(m: Meaning, law: Term, alone: bool = False) -> Member:
    """In the keywords that the user chose, and in the section that they leave, if there is one.

    With `alone`, only a section whose statistic is a block of the whole's will do.
    """
    member = laws.member_of(m, law)
    if not m.has_family or has_head(law, "law") or m.frame.usage.apart:
        return member
    member = Member(m.model, member.theta)
    if (found := section(m.model)) is None or (alone and not found.moves_alone):
        return member
    if (own := found.holding(member, m.kernel)) is None:
        raise Unsupported("the distribution is not shown to have the family's known parameters")
    return own


def in_one_section(m: Meaning, first: Term, second: Term) -> tuple[Member, Member] | None:
    """Two members of the family at hand, if both are shown to lie in its section."""
    is_own = m.has_family and not m.frame.usage.apart
    if is_own and section(m.model) and not has_head(op("list", first, second), "law"):
        with suppress(Unsupported):
            return in_own_family(m, first), in_own_family(m, second)
    return None


def sample_size(m: Meaning, written: Term) -> Term:
    count = defined(m, written)
    if shape(count) or (not count.free and truth(op("lt", count, 0))):
        raise InputError("`n` is the number of observations")
    return count


def data_of(m: Meaning, name: str, member: Member, arguments: Sequence[Term]) -> Data:
    others, written = keywords_apart(name, arguments, DATA)
    given = {key: defined(m, value) for key, value in written.items()}
    if others or len(given.keys() - {"n"}) != 1 or given.keys() == {"n", "x"}:
        raise InputError(f"give {name} the data as `n=…, sum_t=…`, `n=…, mean_t=…` or `x=…`")
    count, sample = sample_size(m, written.get("n", ONE)), laws.sample_of(member)
    statistic = member.value(member.model.statistic or ONE)
    if "x" in given:
        if len(shape(given["x"])) != len(shape(sample)):
            raise InputError("`x` is one observation: give several as `n=…, sum_t=…`")
        require(m, laws.support_at(member, given["x"]))
        return Data(ONE, folded(substitute(statistic, assigned(sample, given["x"]))))
    total = given["sum_t"] if "sum_t" in given else scaled(count, given["mean_t"])
    is_vector = len(shape(total)) == len(shape(sample)) == 1
    if is_vector and priors.tie(member) and m.kernel.equal(*shape(total), *shape(sample)):
        data = priors.from_counts(member, total)
        _agree(m, data.count, given.get("n", data.count))
        return data
    return Data(count, total)


def _agree(m: Meaning, count: Term, stated: Term) -> None:
    """The counts tell the number of observations. A stated one is taken to agree with them."""
    agree = op("eq", count, stated)
    if not agree.free and truth(agree) is False:
        raise InputError("the counts don't add up to the number of observations")
    take_as_given(m, (agree,), "further.counts")
