"""Vectors and matrices."""

from symbolic.printing import boxes
from symbolic.printing.arithmetic import between, breakable, raised
from symbolic.printing.boxes import Box, Fence, Glyph, Grid, joined, row, scripted
from symbolic.printing.calls import barred, norm
from symbolic.printing.layout import Layout, by_name, unguarded
from symbolic.printing.letters import letter, operator
from symbolic.printing.style import Level, Piece, Spelling
from symbolic.shapes import shape
from symbolic.terms import MINUS_ONE, Op, Sym, Term, is_op, op, parts

_WIDE_COMMA = Glyph(r",\; ", ", ", "comma")
_SPECIAL = {"identity": Glyph(r"\mathbf{I}", "I"), "ones": Glyph(r"\mathbf{1}", "1")}


def _list(layout: Layout, term: Op) -> Piece:
    rows = term.args
    if len(shape(term)) == 2 and all(is_op(item, "list") for item in rows):
        cells = tuple(tuple(map(layout.box, parts(item, "list"))) for item in rows)
        if layout.is_text:
            return Piece(Fence(joined(Fence(joined(line), "[]") for line in cells), "[]"))
        return Piece(Grid(cells))
    items = [layout.box(item) for item in term.args]
    if len(items) == 1 and not layout.is_text:
        return Piece(Grid((tuple(items),)))
    comma = _WIDE_COMMA if any(item.size > 3 for item in term.args) else boxes.COMMA
    return Piece(Fence(joined(items, comma), "[]" if len(items) == 1 else "()"))


def _index(layout: Layout, term: Op) -> Piece:
    tensor, *indices = term.args
    while isinstance(tensor, Op) and tensor.head == "index":
        tensor, *indices = *tensor.args, *indices
    if isinstance(tensor, Sym):
        return layout.symbol(tensor, indices)
    whole = layout.box(tensor, Level.ATOM)
    if isinstance(whole, boxes.Scripts):
        whole = Fence(whole)
    if layout.is_text:
        return Piece(row(whole, Fence(joined(map(layout.box, indices)), "[]")))
    return Piece(boxes.Scripts(whole, layout.indices(indices)), Level.POWER)


def _delta(layout: Layout, term: Op) -> Piece:
    if layout.is_text or layout.is_taken("delta"):
        return by_name(layout, Op("kronecker", term.args))
    return Piece(scripted(letter("delta"), layout.indices(term.args)))


def _chain(layout: Layout, factors: list[Term]) -> Piece:
    """A product in which order matters."""
    flat = [layout.whole(part) for factor in factors for part in parts(unguarded(factor), "matmul")]
    items: list[Box] = []
    for position, factor in enumerate(flat):
        piece = layout.piece(factor)
        box = _column(layout, factor) or (
            piece.box if piece.level >= Level.POWER else Fence(piece.box)
        )
        if position:
            joint = between(layout, flat[position - 1], items[-1], box)
            items += breakable(boxes.THIN if joint is boxes.DOT else joint)
        items.append(box)
    return Piece(row(*items), Level.PRODUCT)


def _column(layout: Layout, factor: Term) -> Box | None:
    if layout.is_text or not is_op(factor, "list") or len(shape(factor)) != 1:
        return None
    return Grid(tuple((layout.box(item),) for item in parts(factor, "list")))


def _dot(layout: Layout, term: Op) -> Piece:
    left, right = term.args
    is_blocks = is_op(left, "list") and all(isinstance(part, Sym) for part in parts(left, "list"))
    if len(shape(left)) == 2 and not is_blocks:
        turned = left if _is_symmetric(left) else op("transpose", left)
        return layout.piece(op("trace", op("matmul", turned, right)))
    if left is right and is_op(left, "add") and (length := norm(layout, left)):
        return Piece(scripted(length, sup=boxes.digits(2)), Level.POWER)
    if is_op(right, "matmul") or (left is right and not is_op(left, "list")):
        return _chain(layout, [op("transpose", left), right])._replace(level=Level.DOT)
    first, second = layout.piece(left), layout.piece(right)
    before = layout.within(first._replace(box=first.closed or first.box), Level.PRODUCT)
    return Piece(row(before, boxes.DOT, layout.within(second, Level.OPERATOR)), Level.DOT)


def _is_symmetric(matrix: Term) -> bool:
    if isinstance(matrix, Sym):
        return matrix.symmetric
    if isinstance(matrix, Op) and matrix.head in ("inverse", "add", "mul", "div"):
        return all(_is_symmetric(part) for part in matrix.args if shape(part))
    return is_op(matrix, "identity", "diag")


def _trace(layout: Layout, term: Op) -> Piece:
    if isinstance(term.args[0], Sym):
        return layout.prefix(operator("tr"), term.args[0])
    closed = layout.call(operator("tr"), *term.args).box
    return Piece(closed, Level.OPERATOR, closed)


def _special(layout: Layout, term: Op) -> Piece:
    if layout.is_text:
        return by_name(layout, term)
    return Piece(scripted(_SPECIAL[term.head], layout.script(term.args[0])))


TENSORS: dict[str, Spelling] = {
    "list": _list,
    "index": _index,
    "delta": _delta,
    "dot": _dot,
    "matmul": lambda layout, term: _chain(layout, list(term.args)),
    "outer": lambda layout, term: _chain(layout, [term.args[0], op("transpose", term.args[1])]),
    "transpose": lambda layout, term: raised(layout, term.args[0], boxes.TRANSPOSE),
    "inverse": lambda layout, term: raised(layout, term.args[0], layout.script(MINUS_ONE)),
    "trace": _trace,
    "det": barred,
    **dict.fromkeys(_SPECIAL, _special),
}
