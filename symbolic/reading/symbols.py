"""Names that stand for values: symbols with their subscripts, marks and indices."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symbolic.reading import algebra
from symbolic.reading.algebra import Mismatch, rank
from symbolic.reading.alphabet import FUNCTION_NAMES, GREEK, UNREAD
from symbolic.reading.cursor import Cursor
from symbolic.reading.tree import (
    Factor,
    Group,
    Head,
    Node,
    Script,
    items_of,
    label_of,
    lone_text,
    names_in,
)
from symbolic.shapes import shape
from symbolic.terms import EULER_GAMMA, INFINITY, ONE, PI, E, Num, Op, Sym, Term, as_integer, op

if TYPE_CHECKING:
    from symbolic.reading.resolver import Resolver

CONSTANTS = {
    "e": E,
    "pi": PI,
    "euler_gamma": EULER_GAMMA,
    "EulerGamma": EULER_GAMMA,
    "gamma_E": EULER_GAMMA,
    "infinity": INFINITY,
    "inf": INFINITY,
    "oo": INFINITY,
}
_MARKS = ("", "d", "hat", "bar", "tilde", "prime", "star")
_GLUED_FUNCTIONS = ("log", "ln", "exp", "sin", "cos", "sqrt")
_NUMBERED = re.compile(r"(\D+?)(_?)(\d+)")
_RUN_TOGETHER = re.compile(rf"([a-z]?)({'|'.join(_GLUED_FUNCTIONS)})(\d+|\1)")
_LONGEST_PART = 12
_INDEX_LETTERS = tuple("ijklmncy")


class NewSequence(Exception):
    """A sum runs over `x_i`, so `x` has entries: the text must be read again with that in mind."""

    def __init__(self, spelling: str, vector: Sym) -> None:
        self.spelling, self.vector = spelling, vector


def symbol(resolver: Resolver, head: Head, cursor: Cursor) -> Term:
    mark = head.mark
    if cursor.is_after_increment(head) and _is_differential(resolver, head, cursor):
        following = cursor.take().head
        assert following is not None
        head, mark = following, "d" + following.mark
    scripts = head.rest
    is_power_first = scripts and head.subscripts and scripts[0].start < head.subscripts[0].start
    if head.name == "e" and is_power_first:
        power, label = resolver.source.quote(scripts[0])[1:], head.label
        raise resolver.source.ambiguous(head, f"e^{{{power}_{label}}}", f"e_{label}^{power}")
    value = _known(resolver, f"{mark}.{head.unmarked}" if mark else head.unmarked)
    if value is not None and not _is_indexed(resolver, head):
        return resolver.scripted(value, scripts, cursor)
    if head.name == "I" and not mark and (identity := _identity(resolver, head)):
        return resolver.scripted(identity, scripts, cursor)
    if head.is_bare and not (mark or scripts) and (index := cursor.index()) in resolver.bound:
        if (vector := resolver.scope.lookup(f"{head.name}_")) is None:
            raise _new_sequence(resolver, head.name, [index])
        return resolver.scripted(vector, [], cursor)
    if head.name in UNREAD and cursor.beside():
        raise Mismatch(f"{UNREAD[head.name]} can't be read")
    value = _unmarked(resolver, head, mark)
    is_entry = isinstance(value, Op) and value.head == "index" and rank(value.args[0]) == 2
    if is_entry and is_power_first:
        name, power = resolver.source.quote(head.token), resolver.source.quote(scripts[0])
        place = f"_{{{head.label}}}"
        raise resolver.source.ambiguous(head, f"({name}{power}){place}", f"({name}{place}){power}")
    if mark == "prime" and rank(value) and cursor.beside():
        return resolver.scripted(algebra.transposed(value), scripts, cursor)
    if mark == "prime" and isinstance(value, Sym) and rank(value) == 2 and not value.symmetric:
        name = resolver.source.quote(head.token)
        raise resolver.source.ambiguous(head, f"{name}^T", "another matrix")
    return resolver.scripted(_marked(resolver, value, mark, head.start), scripts, cursor)


def _known(resolver: Resolver, spelling: str) -> Term | None:
    """`mu1` and `mu_1` name the same symbol where only one of them is bound."""
    value = resolver.bound.get(spelling) or resolver.scope.lookup(spelling)
    if value is None and spelling[-1].isdigit() and (found := _NUMBERED.fullmatch(spelling)):
        value = resolver.scope.lookup(found[1] + "_" * (not found[2]) + found[3])
    return value or CONSTANTS.get(spelling)


def _is_indexed(resolver: Resolver, head: Head) -> bool:
    """Whether the subscripts hold a bound variable, with `1i` and `ij` taken apart."""
    if not (resolver.bound and head.subscripts):
        return False
    names = names_in(*head.subscripts)
    pieces = (piece for name in names for piece in (_pieces(name) if len(name) <= 3 else [name]))
    return not resolver.bound.keys().isdisjoint(pieces)


def _pieces(label: str) -> list[str]:
    return [label] if label in GREEK else re.findall(r"\d+|[^_]", label)


def _split(label: str) -> list[str]:
    """As `_pieces`, and 12 may be two indices."""
    return list(label) if label.isdigit() and len(label) == 2 else _pieces(label)


def _unmarked(resolver: Resolver, head: Head, mark: str) -> Term:
    is_indexed = _is_indexed(resolver, head)
    if not is_indexed and (value := _known(resolver, head.unmarked)) is not None:
        return value
    if head.subscripts and (value := _component(resolver, head)) is not None:
        return value
    if is_indexed:
        raise _new_sequence(resolver, head.name, _pieces(head.label or ""))
    if head.label is None:
        raise Mismatch(f"`{head.name}` is no vector, so its subscript can only be a label")
    _check_name(resolver, head)
    fresh = Sym(head.unmarked)
    if not mark:
        resolver.unknown.setdefault(fresh, head.start)
    return fresh


def _check_name(resolver: Resolver, head: Head) -> None:
    name, style = head.name, head.token.style
    if name == "…":
        raise Mismatch("dots can't be read: write the sum or product with its limits")
    if name in ("bits", "nats") and style == "upright":
        raise Mismatch("a unit can't stand in a formula: set `units` instead")
    if (style == "word" or name in ("log2", "log10")) and (apart := _run_together(resolver, name)):
        raise resolver.source.ambiguous(head.token, apart, f"a symbol named {name}")
    if not name[0].isascii() or name in ("nabla", "partial"):
        raise Mismatch(f"`{resolver.source.quote(head.token)}` can't stand here")
    if name in FUNCTION_NAMES and name not in GREEK and not head.subscripts and name != "logit":
        raise Mismatch(f"`{name}` needs an argument")
    if name.lower() in ("const", "constant"):
        raise Mismatch("an unnamed constant can't be checked: say what it is")
    if style == "word" and resolver.source.latex and name.rstrip("0123456789") not in GREEK:
        raise resolver.source.ambiguous(head.token, rf"\mathrm{{{name}}}", " ".join(name))
    if style == "bold" and not head.subscripts:
        resolver.unknown.setdefault(Sym(name), head.start)
        resolver.introduced(Sym(name), "a vector")


def _run_together(resolver: Resolver, word: str) -> str:
    """`p log` for `plog`, and `pi sigma` for `pisigma`, where those symbols are in use.

    `ln2` and `xlogx` need no such evidence.
    """
    if found := _RUN_TOGETHER.fullmatch(word):
        return " ".join(found.groups()).strip()

    def is_used(name: str) -> bool:
        return (
            name in resolver.formula.standing
            or name in ("e", "pi")
            or bool(resolver.scope.lookup(name))
        )

    for cut in range(1, min(len(word), _LONGEST_PART)):
        halves = word[:cut], word[cut:]
        for one, other in (halves, halves[::-1]):
            if is_used(other) and (one in _GLUED_FUNCTIONS or (one in GREEK and is_used(one))):
                return " ".join(halves)
    return ""


def _marked(resolver: Resolver, value: Term, mark: str, place: int) -> Term:
    """A marked symbol is another one of the same shape. A differential needs no introducing."""
    match value:
        case _ if not mark:
            return value
        case Sym(mark="") if mark in _MARKS:
            marked = value.but(mark=mark)
            if mark != "d":
                resolver.unknown.setdefault(marked, place)
            return marked
        case Op("list", items):
            return Op("list", tuple(_marked(resolver, item, mark, place) for item in items))
        case Op("index", (tensor, *places)):
            return op("index", _marked(resolver, tensor, mark, place), *places)
    raise Mismatch("only a symbol can take a mark, and only one")


def _component(resolver: Resolver, head: Head) -> Term | None:
    """An entry of a vector, whose own name may hold the first subscript: `alpha_{1i}`."""
    if not (nodes := head.indices):
        return None
    labels = [label_of(node) or "" for node in nodes]
    candidates: list[tuple[str, list[Node | str]]] = []
    if len(nodes) > 1:
        candidates.append((f"{head.name}_{labels[0]}", [*nodes[1:]]))
    elif 1 < len(pieces := _split(labels[0])) <= 3:
        candidates.append((f"{head.name}_{pieces[0]}", [*pieces[1:]]))
        if pieces[0] in resolver.bound:
            candidates.append((f"{head.name}_{pieces[-1]}", [*pieces[:-1]]))
    whole = resolver.scope.lookup(head.name)
    length = as_integer(shape(whole)[0]) if whole is not None and rank(whole) else None
    is_entry = labels[0].isdigit() and len(labels) == 1 and len(labels[0]) == 2
    if is_entry and (rank(whole or ONE) == 2 or int(labels[0]) <= (length or 0)):
        candidates = []
    candidates.append((head.name, [*nodes]))
    for name, places in candidates:
        tensor = resolver.scope.lookup(name)
        if tensor is None or not rank(tensor):
            tensor = resolver.scope.lookup(f"{name}_")
        if tensor is not None and rank(tensor) and all(_may_index(resolver, p) for p in places):
            value = entry(resolver, tensor, _indices(resolver, places, tensor))
            if rank(value) and isinstance(tensor, Sym) and (head.label or "").isdigit():
                raise Mismatch(f"`{head.unmarked}` names no matrix here, and a row is written A[1]")
            return value
    return None


def _may_index(resolver: Resolver, place: Node | str) -> bool:
    """`mu_0` and `Sigma_prior` are other symbols than `mu` and `Sigma`; `mu_i` is an entry."""
    label = place if isinstance(place, str) else label_of(place)
    if label is None:
        return True
    pieces = _pieces(label)
    return label != "0" and all(p.isdigit() or _is_index_name(resolver, p) for p in pieces)


def _is_index_name(resolver: Resolver, name: str) -> bool:
    is_usual = name in _INDEX_LETTERS or name in resolver.bound
    return is_usual or name in map(str, resolver.scope.sizes())


def indices(resolver: Resolver, subscripts: list[Factor], tensor: Term) -> list[Term]:
    return _indices(resolver, [item for s in subscripts for item in items_of(s)], tensor)


def _indices(resolver: Resolver, places: list[Node | str], tensor: Term) -> list[Term]:
    result: list[Term] = []
    for place in places:
        label = place if isinstance(place, str) else label_of(place)
        if label is None:
            assert not isinstance(place, str)
            result.append(resolver.term(place))
            continue
        is_pair = len(places) == 1 and len(label) == rank(tensor) == 2
        pieces = [label] if label in resolver.bound else list(label) if is_pair else _pieces(label)
        for piece in pieces:
            is_number = piece.isdigit() and len(piece) < 10
            known = resolver.bound.get(piece) or resolver.scope.lookup(piece)
            result.append(Num(int(piece)) if is_number else known or Sym(piece))
    return result


def entry(resolver: Resolver, tensor: Term, places: list[Term]) -> Term:
    """The entry, with a note of the range that each symbol used as an index has."""
    value = algebra.indexed(tensor, places)
    if isinstance(value, Op) and value.head == "index":
        for place, size in zip(value.args[1:], shape(value.args[0]), strict=False):
            if isinstance(place, Sym) and place not in size.free:
                resolver.unknown.pop(place, None)
                known = resolver.ranges.setdefault(place, size)
                if known is not size and place not in resolver.limits:
                    raise Mismatch(
                        f"`{place}` runs to {known} in one place and to {size} in another"
                    )
    return value


def is_index(resolver: Resolver, group: Group) -> bool:
    """After a vector, `[i + 1]` is an index, but `[a + b]` and sized brackets are factors."""
    if group.gap or not group.items or resolver.source.text[group.start] != "[":
        return False
    names = names_in(group)
    if any(rank(resolver.scope.lookup(name) or ONE) for name in names):
        return False
    return all(map(lone_text, group.items)) or all(_is_index_name(resolver, name) for name in names)


def _new_sequence(resolver: Resolver, stem: str, pieces: list[str]) -> Exception:
    name = f"{stem}_{''.join(pieces[:-1])}" if len(pieces) > 1 else stem
    index = resolver.bound.get(pieces[-1]) if pieces else None
    low, high = resolver.limits.get(index, (None, None)) if index else (None, None)
    if name in resolver.formula.standing or any(map(resolver.scope.lookup, (name, f"{name}_"))):
        return Mismatch(f"`{name}` has no entries that this subscript could name")
    is_closed = high is not None and high.free.isdisjoint(resolver.bound.values())
    is_simple = resolver.bound.keys().isdisjoint(pieces[:-1]) and high is not INFINITY
    if low is None or high is None or not (is_closed and is_simple and as_integer(low) == 1):
        return Mismatch(
            f"nothing says how many entries `{name}` has: let the index run from 1 to a limit, "
            f"or assume `{name} in reals^n`"
        )
    return NewSequence(f"{name}_", Sym(name, (high,)))


def _is_differential(resolver: Resolver, head: Head, cursor: Cursor) -> bool:
    """`dθ` is a differential, unless d is a number of its own and θ no coordinate of the family."""
    factor, following = cursor.beside(), cursor.head()
    assert factor and following
    if head.token.style == "upright":
        return True
    if resolver.is_spaced(factor) or following.name in ("e", "pi", "psi", "Gamma", "zeta"):
        return False
    value = resolver.scope.lookup(following.unmarked) or resolver.scope.lookup(following.name)
    is_number = _known(resolver, head.name) is not None or head.name in resolver.formula.standing
    if head.name != "d":
        return not is_number and value is not None
    if value is not None and (resolver.scope.has_steps or any(part.role for part in value.free)):
        return True
    return not is_number and (value is not None or following.name in GREEK)


def _identity(resolver: Resolver, head: Head) -> Term | None:
    """`I_d`, or `I` where all matrices have one size."""
    sizes = resolver.scope.sizes()
    size = [size for size in sizes if str(size) == head.label] if head.subscripts else sizes
    if head.token.style == "bold" and head.subscripts:
        size = [resolver.term(head.subscripts[0])]
    if len(size) > 1:
        raise Mismatch("say which identity matrix this is, as in `I_d`")
    return op("identity", size[0]) if size else None


def size_from(resolver: Resolver, factor: Factor) -> tuple[Term, list[Script]]:
    """The length of a bold 1, from its subscript or the scope, and its other scripts."""
    own = next((script for script in factor.scripts if script.kind == "_"), None)
    sizes = [resolver.term(own.operand)] if own and own.operand else resolver.scope.sizes()
    if len(sizes) != 1:
        raise Mismatch("say how long this vector of ones is, as in `ones(K)`")
    return sizes[0], [script for script in factor.scripts if script is not own]
