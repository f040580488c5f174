"""Arithmetic as written, with the meaning that the operands' shapes give it.

While a product is being read, a row vector is the `transpose` of a vector. No result holds one.
"""

from symbolic.shapes import shape
from symbolic.terms import MINUS_ONE, Num, Op, Shape, Term, as_integer, by_order, op, parts
from symbolic.trees import has_head

MAX_MATRIX_POWER = 16


class Mismatch(Exception):
    """The operands don't fit the operation. The resolver adds the place."""


def rank(term: Term) -> int:
    return len(shape(term))


def described(term: Term) -> str:
    sizes = shape(term)
    if len(sizes) == 1:
        return f"a {'row ' * is_row(term)}vector of length {sizes[0]}"
    return f"a {' × '.join(map(str, sizes))} matrix" if sizes else "a number"


def is_row(term: Term) -> bool:
    return type(term) is Op and term.head == "transpose" and rank(term) == 1


def column(term: Term) -> Term:
    is_transposed = type(term) is Op and term.head == "transpose"
    return parts(term, "transpose")[0] if is_transposed and rank(term) == 1 else term


def transposed(term: Term) -> Term:
    return column(term) if is_row(term) or not rank(term) else op("transpose", term)


def negated(term: Term) -> Term:
    if isinstance(term, Num) and term.plain > 0:
        return Num(-term.plain)
    if is_row(term):
        return transposed(negated(column(term)))
    return Op("mul", (MINUS_ONE, *parts(term, "mul")))


def fits(one: Shape, other: Shape) -> bool:
    """Whether the shapes agree, with K − 1 and −1 + K taken for the same size."""

    def summands(sizes: Shape) -> list[list[Term]]:
        return [sorted(parts(size, "add"), key=by_order) for size in sizes]

    return one == other or summands(one) == summands(other)


def check_alike(verb: str, *terms: Term) -> None:
    """Entry by entry, all operands but the scalars have one shape."""
    tensors = [term for term in terms if shape(term)]
    for other in tensors[1:]:
        if not fits(shape(other), shape(tensors[0])):
            raise Mismatch(f"can't {verb} {described(tensors[0])} and {described(other)}")


def added(terms: list[Term]) -> Term:
    if not any(map(shape, terms)):
        return Op("add", tuple(terms))
    check_alike("add", *terms)
    total = Op("add", tuple(map(column, terms)))
    return transposed(total) if any(map(is_row, terms)) else total


def divided(numerator: Term, denominator: Term) -> Term:
    if not (shape(numerator) or shape(denominator)):
        return Op("div", (numerator, denominator))
    if rank(denominator) > 1:
        raise Mismatch("can't divide by a matrix: multiply by its inverse")
    check_alike("divide", numerator, denominator)
    quotient = op("div", column(numerator), column(denominator))
    return transposed(quotient) if is_row(numerator) else quotient


def raised(base: Term, exponent: Term) -> Term:
    if not (shape(base) or shape(exponent)):
        return Op("pow", (base, exponent))
    if rank(exponent) > 1:
        raise Mismatch("a matrix can't be an exponent")
    if rank(base) < 2:
        check_alike("raise", base, exponent)
        return op("pow", column(base), column(exponent))
    count = as_integer(exponent)
    if not count or abs(count) > MAX_MATRIX_POWER:
        raise Mismatch(f"the power of a matrix must be a whole number up to {MAX_MATRIX_POWER}")
    factor = square_only("inverse", base) if count < 0 else base
    return multiplied([("", factor)] * abs(count))


def square_only(head: str, matrix: Term) -> Term:
    """The inverse, trace or determinant. A number counts as a 1 × 1 matrix."""
    sizes = shape(matrix)
    if not sizes:
        return op("pow", matrix, -1) if head == "inverse" else matrix
    if len(sizes) != 2 or sizes[0] is not sizes[1]:
        name = "determinant" if head == "det" else head
        raise Mismatch(f"{described(matrix)} has no {name}")
    return op(head, matrix)


def dot(left: Term, right: Term) -> Term:
    if not fits(shape(left), shape(right)):
        raise Mismatch(f"{described(left)} and {described(right)} have no dot product")
    return op("dot" if shape(left) else "mul", column(left), column(right))


def outer(left: Term, right: Term) -> Term:
    if rank(left) != rank(right) or rank(left) > 1:
        raise Mismatch(f"{described(left)} and {described(right)} have no outer product")
    return op("outer" if rank(left) else "mul", column(left), column(right))


def multiplied(factors: list[tuple[str, Term]]) -> Term:
    """The product of factors, each with the operator before it. Scalars keep their places."""
    if len(factors) == 1:
        return factors[0][1]
    if not any(map(shape, values := [value for _, value in factors])):
        return Op("mul", tuple(values))
    written: list[Term] = []
    chain: list[Term] = []
    place, joint = 0, ""
    for operator, factor in factors:
        joint = operator or joint
        if not shape(factor):
            written.append(factor)
            continue
        if chain:
            chain = _extended(chain, joint, factor)
        else:
            chain, place = [factor], len(written)
        joint = ""
        if not shape(chain[0]):
            written.insert(place, chain.pop())
    tensor = _closed(chain) if chain else None
    if tensor is not None:
        written.insert(place, column(tensor))
    product = written[0] if len(written) == 1 else Op("mul", tuple(written))
    return transposed(product) if tensor is not None and is_row(tensor) else product


def _extended(chain: list[Term], operator: str, factor: Term) -> list[Term]:
    """A chain is matrices, perhaps after a row vector or before a vector."""
    last = chain[-1]
    if operator == "⊙":
        check_alike("multiply", left := _closed(chain), factor)
        return [op("mul", column(left), column(factor))]
    if operator == "⊗":
        return [outer(_closed(chain), factor)]
    if rank(last) == 1 and not is_row(last):
        vector = _closed(chain)
        if is_row(factor):
            return [outer(vector, factor)]
        if not operator and rank(factor) == 1 and _are_paired(vector, factor):
            return [dot(vector, factor)]
        if not operator and rank(factor) == 1:
            raise Mismatch("two vectors stand side by side: write u·v, or u ⊙ v entry by entry")
        if not operator:
            raise Mismatch("a vector can't stand before a matrix: write u^T A")
        return _extended([transposed(vector)], "", factor)
    are_matrices = len(chain) == 1 and rank(last) == rank(factor) == 2
    if operator == "·" and are_matrices and _are_paired(last, factor):
        return [dot(last, factor)]
    match chain:
        # The Hessian by a matrix has four indices, and is written only between two steps.
        case [Op("transpose", (step,))] if rank(factor) == 4 and fits(
            shape(step) * 2, shape(factor)
        ):
            return [*chain, factor]
        case [Op("transpose", (step,)), hessian] if rank(hessian) == 4 and fits(
            shape(step), shape(factor)
        ):
            return [op("dot", step, op("matmul", hessian, factor))]
    is_fitting = fits(shape(last)[-1:], shape(factor)[:1]) and not is_row(factor)
    if not is_fitting or max(rank(last), rank(factor)) > 2:
        raise Mismatch(f"can't multiply {described(last)} by {described(factor)}")
    if is_row(chain[0]) and rank(factor) == 1:
        return [op("dot", column(chain[0]), _closed([*chain[1:], factor]))]
    return [*chain, factor]


def _are_paired(left: Term, right: Term) -> bool:
    """Two different coordinates, as in θ·η, are paired whatever their shape."""
    roles = [{s.role for s in side.free if s.role} for side in (left, right)]
    return (
        all(roles)
        and roles[0] != roles[1]
        and not any(has_head(side, "log", "exp", "matmul") for side in (left, right))
    )


def _closed(chain: list[Term]) -> Term:
    if len(chain) == 1:
        return chain[0]
    if rank(chain[-1]) > 2:
        raise Mismatch("a second step must follow this Hessian")
    if is_row(chain[0]):
        return transposed(Op("matmul", tuple(map(transposed, reversed(chain)))))
    return Op("matmul", tuple(chain))


def indexed(tensor: Term, indices: list[Term]) -> Term:
    """An entry. An item of an explicit list is taken out, so that blocks keep their shapes."""
    tensor = column(tensor)
    if not indices:
        return tensor
    if not rank(tensor) or any(map(shape, indices)):
        raise Mismatch("only a vector or a matrix takes an index, and only one for each dimension")
    for index, size in zip(indices, shape(tensor), strict=False):
        position, length = as_integer(index), as_integer(size)
        if isinstance(index, Num) and not (position and 1 <= position <= (length or position)):
            raise Mismatch(f"{described(tensor)} has no entry {index}: entries count from 1")
    if isinstance(tensor, Op) and tensor.head == "list" and (first := as_integer(indices[0])):
        return indexed(tensor.args[first - 1], indices[1:])
    if len(indices) > rank(tensor):
        raise Mismatch(f"{described(tensor)} doesn't take {len(indices)} indices")
    return op("index", *parts(tensor, "index"), *indices)
