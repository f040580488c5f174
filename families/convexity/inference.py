"""The domain of θ, inferred from what F needs in order to be defined."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice, product

from families.model import blocks
from families.series import series_in
from families.spelling import plain
from symbolic.conditions import Domain, comparison, conjuncts, nonnegative, nonzero, positive
from symbolic.errors import InputError
from symbolic.inversion.effort import briefly
from symbolic.inversion.entrywise import as_scalar, for_all_entries
from symbolic.inversion.limits import limit
from symbolic.inversion.regions import Interval, intervals, irredundant, is_contradictory, tidy
from symbolic.kernel import Context, context
from symbolic.kernel.defined import conditions_of, is_infinite
from symbolic.numeric.enclosure import truth
from symbolic.numeric.search import points, witness
from symbolic.shapes import shape
from symbolic.terms import PI, ZERO, Op, Sym, Term, by_order, is_op, op, parts
from symbolic.textbook import textbook
from symbolic.trees import calls, substitute

_MAX_PIECES = 8
_MAX_FACTORS = 4
_FEW = 3
_POINTS = 6
_SECONDS = 0.5


def inferred_domain(
    function: Term, theta: Term, constant_conditions: Domain = (), within: Domain = ()
) -> Domain:
    """Raises `InputError` unless F is defined on just one piece of what is `within`."""
    variables, constants = blocks(theta), context(constant_conditions)
    own = frozenset(variables)
    needs = [*(opened(c, constants) for c in within), *requirements(function, own, constants)]
    alone: dict[Sym, list[Term]] = {x: [] for x in variables if not x.shape}
    joint: list[Term] = []
    for need in needs:
        [x, *others] = need.free & own
        (joint if others or x.shape else alone[x]).append(need)
    choices = [_on_line(function, x, tuple(c), constants) for x, c in alone.items() if c]
    pieces = [sum(choice, ()) for choice in islice(product(*choices), _MAX_PIECES)]
    for need in sorted(joint, key=lambda need: is_op(need, "ne")):
        split = (new for piece in pieces for new in _with(need, piece, own, constants))
        pieces = list(islice(split, _MAX_PIECES))
    if joint and len(pieces) == 1:
        pieces = briefly(partial(_components, pieces[0], variables, constants), _SECONDS) or pieces
    if joint:
        pieces = [_in_order(irredundant(piece, constants), variables) for piece in pieces]
    if not pieces:
        wanted = ", ".join(map(plain, needs))
        raise InputError(f"F is defined on no open set: it needs {wanted}")
    if len(pieces) > 1:
        named = "; or ".join(plain(op("and", *piece)) for piece in pieces)
        raise InputError(
            f"F is defined on several separate pieces. Choose one as `domain`: {named}"
        )
    return pieces[0]


def _in_order(piece: Domain, variables: tuple[Sym, ...]) -> Domain:
    def place(condition: Term) -> tuple[int, list[int]]:
        held = [k for k, x in enumerate(variables) if x in condition.free]
        return len(held), held

    return tuple(sorted(piece, key=place))


def requirements(function: Term, variables: frozenset[Sym], constants: Context) -> Iterator[Term]:
    """Open conditions for being defined. Of several ways, the one with a positive argument.

    Where a series converges is not among them: the declaration has to say that.
    """
    closed = (c for c in conditions_of(function) if c.free & variables and not series_in(c))
    found = conjuncts(opened(c, constants) for c in closed)
    zetas = (call.args[0] for call in calls(function, "zeta"))
    earlier: list[Term] = []
    for need in dict.fromkeys((*(op("gt", s, 1) for s in zetas), *found)):
        given = (other for other in earlier if other.free & variables <= need.free)
        if need.free & variables and not constants.assuming(*given).holds(need):
            earlier.append(need)
            yield need


def opened(condition: Term, constants: Context) -> Term:
    match condition:
        case Op("forall", (body, *rest)):
            return for_all_entries(op("forall", opened(body, constants), *rest))
        case Op("or", (first, *_)):
            return condition if constants.holds(condition) else first
        case Op("ge" | "le" as relation, sides):
            return Op({"ge": "gt", "le": "lt"}[relation], sides)
        case Op("gt", (Op("cos" | "sin" as head, (angle,)), zero)) if zero is ZERO:
            low = -PI / 2 if head == "cos" else ZERO
            return op("and", op("gt", angle, low), op("lt", angle, low + PI))
        case Op("gt", (Op("det", (Op("inverse", (matrix,)) | matrix,)), _)):
            return op("posdef", matrix)
    return condition


def is_removable(function: Term, x: Sym, place: Term, constants: Context) -> bool:
    """Whether the function has one finite limit there, from both sides."""
    above, below = (limit(function, x, place, side, constants) for side in (1, -1))
    return above is not None and below is above and not is_infinite(above)


def joined(cells: list[Interval], function: Term, x: Sym, constants: Context) -> list[Interval]:
    """With neighbours made one, where the function passes smoothly between them."""
    found = cells[:1]
    for cell in cells[1:]:
        if found[-1].high is cell.low and is_removable(function, x, cell.low, constants):
            found[-1] = Interval(found[-1].low, cell.high)
        else:
            found.append(cell)
    return found


def has_a_point(domain: Domain, variables: Collection[Sym]) -> bool:
    """Whether one is found. Of many variables, one with all of them equal is easier to find."""
    first = min(variables, key=by_order)
    alike = {x: first for x in variables if x.shape == first.shape}
    diagonal = [tuple(substitute(c, alike) for c in domain)] if len(alike) > _FEW else []
    return any(briefly(partial(witness, tried)) is not None for tried in (*diagonal, domain))


def _on_line(function: Term, x: Sym, needs: Domain, constants: Context) -> list[Domain]:
    cells = intervals(needs, x, constants)
    if not cells:
        return [needs] if has_a_point((*constants.domain, *needs), [x]) else []
    pieces: list[Domain] = [
        tuple(op(bound.head, x, textbook(bound.args[1], constants.domain)) for bound in bounds)
        for bounds in (piece.conditions(x) for piece in joined(cells, function, x, constants))
    ]
    kernels = [constants.assuming(*cell.conditions(x)) for cell in cells]
    is_proved = all(kernel.holds(need) for kernel in kernels for need in needs)
    return pieces if is_proved or len(pieces) > 1 else [tuple(tidy(need, x.free) for need in needs)]


def _with(need: Term, piece: Domain, own: frozenset[Sym], constants: Context) -> Iterator[Domain]:
    """The parts of a piece on which a condition on several numbers holds."""
    kernel, compared = constants.assuming(*piece), comparison(need)
    if kernel.holds(need) or (is_op(need, "ne") and is_op(parts(need, "ne")[0], "det")):
        yield piece
        return
    if compared is None or len(shape(compared[1])) > 1:
        yield (*piece, need)
        return
    factors = (f for f in _factors(compared[1], kernel) if f.free & own)
    unknown = [factor for factor in factors if not is_thin(nonzero(factor), kernel)]
    if len(unknown) > _MAX_FACTORS or (is_thin(need, kernel) and not unknown):
        yield (*piece, need) if unknown else piece
        return
    if any(tidy(positive(side * f), own) is tidy(need, own) for f in unknown for side in (1, -1)):
        yield (*piece, tidy(need, own))
        return
    choices = []
    for signs in product((1, -1), repeat=len(unknown)):
        new = [tidy(positive(s * f), own) for s, f in zip(signs, unknown, strict=True)]
        if not is_contradictory((*new, need), kernel):
            choices.append(
                (*piece, *new) if kernel.assuming(*new).holds(need) else (*piece, *new, need)
            )
    if len(choices) > 1:
        found = [choice for choice in choices if has_a_point((*constants.domain, *choice), own)]
        choices = found or [(*piece, need)]  # To find no point is no proof that there is none.
    yield from choices


def is_thin(need: Term, kernel: Context) -> bool:
    """Whether it fails only where factors of one sign are zero, as a sum of squares is."""
    match comparison(need):
        case "gt" | "ne" as relation, difference:
            if relation == "ne" or kernel.holds(nonnegative(difference)):
                return all(
                    any(kernel.holds(nonnegative(side * factor)) for side in (1, -1))
                    for factor in _factors(difference, kernel)
                )
    return False


def _factors(term: Term, kernel: Context) -> Iterator[Term]:
    """Those whose zeros are the term's own: g stands for |g|."""
    scalar, meanings = as_scalar(term)
    for factor, _ in kernel.factor(scalar, turned=False)[1]:
        yield substitute(parts(factor, "abs")[0], meanings)


def _components(piece: Domain, variables: tuple[Sym, ...], constants: Context) -> list[Domain]:
    """θ₁θ₂ > θ₃² is two cones: no point of it has θ₁ = 0, and it has points on both sides."""
    drawn: list[dict[Sym, Term]] = []
    for x in (variable for variable in variables if not variable.shape):
        at_zero = (comparison(substitute(c, {x: ZERO})) for c in piece if x in c.free)
        if any(constants.holds(nonnegative(-height)) for _, height in filter(None, at_zero)):
            if not drawn:
                drawn = list(islice(points(constants.assuming(*piece).domain), _POINTS))
                drawn += [{**p, **{v: -p[v] for v in variables if v in p}} for p in drawn]
            sides = [(*piece, op(relation, x, 0)) for relation in ("gt", "lt")]
            if all(any(truth(op("and", *side), p) for p in drawn) for side in sides):
                return sides
    return [piece]
