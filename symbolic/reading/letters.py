"""Letters before brackets: special functions such as Γ_d(a) and I₀(x), or else factors."""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING

from symbolic.functions import FUNCTIONS
from symbolic.reading.algebra import Mismatch, rank
from symbolic.reading.alphabet import GREEK
from symbolic.reading.binders import CALLS
from symbolic.reading.callables import NAMES, applied
from symbolic.reading.source import Span
from symbolic.reading.tokens import Token
from symbolic.reading.tree import (
    Factor,
    Group,
    Head,
    Node,
    Script,
    is_group,
    lone_factor,
    lone_head,
    lone_text,
)
from symbolic.terms import MINUS_ONE, Num, Term, as_integer, op

if TYPE_CHECKING:
    from symbolic.reading.resolver import Resolver


# Letters that are functions before brackets, unless they are bound: by the number of arguments,
# the function without a subscript and the one that takes the subscript as its first argument.
_LETTERS = {
    ("Gamma", 1): ("Gamma", "multigamma"),
    ("psi", 1): ("digamma", "multidigamma"),
    ("Psi", 1): ("digamma", "multidigamma"),
    ("zeta", 1): ("zeta", ""),
    ("W", 1): ("lambertw", ""),
    ("sigma", 1): ("sigmoid", ""),
    ("I", 1): ("", "besseli"),
    ("K", 1): ("", "besselk"),
    ("B", 1): ("multibeta", ""),
    ("B", 2): ("Beta", ""),
    ("Beta", 2): ("Beta", ""),
    ("beta", 2): ("Beta", ""),
    ("delta", 2): ("kronecker", ""),
}
_DERIVATIVES = {"digamma": "polygamma", "zeta": "zeta_derivative"}
_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "H", "O", "o", "Phi", "phi", "varphi")


def kronecker(resolver: Resolver, head: Head) -> Term | None:
    letters = (head.label or "").replace("_", "")
    is_pair = len(letters) == 2 and all(c in "ijkl" or c in resolver.bound for c in letters)
    if not is_pair or resolver.scope.lookup("delta") is not None:
        return None
    return op("delta", *(resolver.term(Token("NAME", c, head.start, head.end)) for c in letters))


def lettered(resolver: Resolver, head: Head, group: Group) -> tuple[Term, list[Script]] | None:
    """Γ_d(a), ψ'(a), ψ^{(n)}(a), I_0(x), W_{-1}(x), B(a, b), and the scripts that are left."""
    plain, subscripted = _LETTERS.get((head.name, len(group.items)), ("", ""))
    is_named = head.name in ("Gamma", "psi") or head.token.style == "upright"
    is_symbol = not is_named and head.unmarked in resolver.formula.standing
    is_marked = head.star or head.token.mark or head.token.style == "bold"
    is_factor = group.bracket == "[" and (head.name != "Gamma" or len(group.items) > 1)
    if is_symbol or is_marked or is_factor or len(head.indices) > 1:
        return None
    if head.name == "W" and head.subscripts:
        branches = {"0": "lambertw", "-1": "lambertw_lower"}
        plain = branches.get(str(resolver.term(head.subscripts[0])), "")
    elif head.subscripts:
        plain = ""
    if not (name := plain or (subscripted if head.subscripts else "")):
        return None
    arguments = [resolver.term(node) for node in (*head.indices[: not plain], *group.items)]
    if name == "multibeta" and not rank(arguments[0]):
        return None
    if name == "besseli" and (rank(arguments[-1]) and arguments[0] in resolver.scope.sizes()):
        return None
    order, scripts = _order(resolver, head)
    if name == "multidigamma" and isinstance(arguments[0], Num) and order is None:
        number = as_integer(arguments[0])
        if number in (0, 1):
            return applied("trigamma" if number else "digamma", arguments[1:]), scripts
        if arguments[0] not in resolver.scope.sizes(least_rank=2):
            both = (f"{function}({number}, …)" for function in ("polygamma", "multidigamma"))
            raise resolver.source.ambiguous(head, *both)
    if order is None:
        return applied(name, arguments), scripts
    if head.primes == 1 and name in ("digamma", "multidigamma"):
        return applied(name.replace("di", "tri"), arguments), scripts
    if name in _DERIVATIVES:
        return applied(_DERIVATIVES[name], [order, *arguments]), scripts
    derivative = FUNCTIONS[name].derivative if name in FUNCTIONS else None
    if head.primes != 1 or derivative is None:
        raise Mismatch("this derivative can't be read")
    return derivative(*arguments), scripts


def _order(resolver: Resolver, head: Head) -> tuple[Term | None, list[Script]]:
    """The order of a derivative, from primes or `^{(n)}`, and the other scripts."""
    if head.primes:
        return Num(head.primes), head.rest
    inner = lone_factor(head.rest[0].operand) if head.rest and head.rest[0].operand else None
    if inner and is_group(inner.atom, "(") and not inner.scripts:
        return resolver.term(inner), head.rest[1:]
    if any(script.operand and resolver.term(script.operand) is MINUS_ONE for script in head.rest):
        text = resolver.source.quote(head.token)
        raise resolver.source.ambiguous(head, f"1/{text}(…)", f"the inverse function of {text}")
    return None, head.rest


def check_product(resolver: Resolver, head: Head, group: Group, is_bound: bool) -> None:
    """A symbol before brackets is a factor, unless it looks like a function that we don't know."""
    name, quote = head.name, resolver.source.quote
    if head.rest or (name == "I" and head.subscripts):
        return
    if is_bound and rank(resolver.scope.lookup(head.spelling) or MINUS_ONE) == 2:
        return
    is_symbol = is_bound or name in ("e", "pi") or head.unmarked in resolver.formula.standing
    is_single = len(group.items) == 1
    if is_single and resolver.is_spaced(Factor.of(group)) and (is_symbol or name not in "fg"):
        return
    where = Span(head.start, group.end)
    if name == "gamma" and not is_symbol and quote(head) == "gamma":
        raise resolver.source.ambiguous(where, f"Gamma{quote(group)}", f"gamma * {quote(group)}")
    is_argument = not is_single or is_one_symbol(group.items[0])
    if is_symbol and is_argument and is_single:
        raise resolver.source.ambiguous(
            where, f"{quote(head)} * {quote(group.items[0])}", f"{quote(head)}, as a function"
        )
    if not is_symbol and (_is_word(name) or is_argument or name in _FUNCTION_LETTERS):
        raise _unknown_function(resolver, head)


def check_index(resolver: Resolver, head: Head, group: Group) -> None:
    """Square brackets after a number hold a factor, unless it is as short as an index."""
    if head.rest or group.gap or not group.items or resolver.source.text[group.start] != "[":
        return
    is_bound = resolver.scope.lookup(head.spelling) is not None
    if _is_word(head.name) and not is_bound and head.name.lower() in NAMES:
        raise _unknown_function(resolver, head)
    if all(map(lone_text, group.items)):
        name = resolver.source.quote(head)
        remedy = "" if is_bound else f": assume `{name} in reals^n`"
        raise Mismatch(f"`{name}` is a number here, and takes no index{remedy}")


def is_one_symbol(node: Node) -> bool:
    head = lone_head(node)
    return not (head.rest or head.primes or head.star) if head else bool(lone_text(node))


def _is_word(name: str) -> bool:
    stem = name.rstrip("0123456789")
    return len(stem) > 1 and stem not in GREEK


def _unknown_function(resolver: Resolver, head: Head) -> Exception:
    words = [*NAMES, *CALLS, *resolver.scope.words()] * _is_word(head.name)
    close = get_close_matches(head.name, words, 1, 0.6)
    advice = (
        f"did you mean `{close[0]}`?" if close else "for a product, write `*` before the bracket"
    )
    reason = f"`{resolver.source.quote(head)}` is not a known function: {advice}"
    return resolver.source.error(reason, head)
