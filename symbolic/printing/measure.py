"""The size of a box in ems, as TeX would set it on display in Computer Modern."""

from functools import lru_cache
from math import ceil
from string import ascii_letters

from symbolic.printing import boxes
from symbolic.printing.boxes import Accent, Box, Fence, Glyph, Grid, Row, Scripts, Stack, Tint
from symbolic.printing.letters import GREEK, columns
from symbolic.printing.tex import is_enlarged
from symbolic.printing.text import to_text


def _table(characters: str, hundredths: str) -> dict[str, float]:
    return {c: int(width) / 100 for c, width in zip(characters, hundredths.split(), strict=True)}


_ITALIC = _table(
    ascii_letters + "".join(GREEK.values()) + "−∞∇′*ᵀ!,=…",
    "53 43 43 52 47 60 51 58 34 47 55 32 88 60 48 50 48 48 47 36 57 52 74 57 53 51 "
    "75 81 79 86 80 78 79 91 52 65 92 68 108 91 79 78 79 77 67 72 79 81 108 91 80 75 "
    "64 62 57 48 41 51 53 50 35 58 58 60 56 48 61 52 61 55 58 60 63 69 66 "
    "63 83 78 69 67 75 72 78 72 78 72 78 100 83 28 50 78 28 28 78 117",
)
_UPRIGHT = _table(
    ascii_letters + " ,.",
    "50 56 44 56 44 38 51 56 28 31 53 28 83 56 50 56 53 39 39 39 56 54 74 53 54 44 "
    "75 71 72 76 68 65 78 75 36 51 78 63 92 75 78 68 78 74 56 72 75 76 104 75 78 61 33 28 28",
)
_THIN, _BOLD, _DIGIT = 0.167, 1.17, 0.5
_SPACES = {r"\quad": 1.0, r"\;": 0.278, r"\,": _THIN, r"\!": -_THIN}
# By kind: the sign itself, and the room that TeX leaves around it outside scripts.
_SIGNS = {"sign": (0.78, 0.444), "relation": (0.78, 0.556), "comma": (0.28, _THIN)}
_SCALES = (1.0, 1.0, 0.8, 0.68)
DISPLAY, _TEXT, _SCRIPT, _SMALLEST = range(4)
_COLUMN_GAP, _MATRIX_BRACKETS, _AXIS = 1.0, 1.8, 0.25


def text_width(text: str) -> float:
    return sum(_UPRIGHT.get(character, _DIGIT * columns(character)) for character in text)


def width(box: Box) -> float:
    return Ruler().width(box)


class Ruler:
    """Measures each box once. Boxes are known by identity, since hashing one walks all of it."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], tuple[Box, float]] = {}

    def width(self, box: Box, size: int = DISPLAY) -> float:
        if (known := self._known.get(key := (id(box), size))) is None:
            known = self._known[key] = box, self._measured(box, size)
        return known[1]

    def _measured(self, box: Box, size: int) -> float:
        width = self.width
        match box:
            case Glyph():
                return _glyph(box, size)
            case Row(items):
                room = _THIN * sum(map(_is_spaced, items, items[1:]))
                return sum([width(item, size) for item in items]) + room * _SCALES[size]
            case Tint(body):
                return width(body, size)
            case Scripts(base, sub, sup):
                scripts = max(width(part, _script_size(size)) for part in (sub, sup) if part)
                if _has_limits(base, size):
                    return max(width(base, size), scripts)
                return width(base, size) + scripts + 0.04
            case Stack(top, bottom, command):
                inner = max(width(part, min(size + 1, _SMALLEST)) for part in (top, bottom))
                return inner + (0.24 if command == r"\frac" else 1.47)
            case Accent(body, r"\sqrt"):
                return width(body, size) + (1 if boxes.is_tall(body) else 0.85)
            case Accent(body):
                return width(body, size)
            case Fence(body):
                return width(body, size) + 2 * _bracket(box, size) * _SCALES[size]
            case Grid(rows):
                widths = [max(map(width, cells)) for cells in zip(*rows, strict=True)]
                return sum(widths) + _COLUMN_GAP * (len(widths) - 1) + _MATRIX_BRACKETS


class TextRuler(Ruler):
    """In columns."""

    def _measured(self, box: Box, size: int) -> float:
        match box:
            case Row(items):
                return sum(map(self.width, items))
            case Fence(body):
                return self.width(body) + 2
        return columns(to_text(box))


def _script_size(size: int) -> int:
    return min(max(size + 1, _SCRIPT), _SMALLEST)


def _has_limits(base: Box, size: int) -> bool:
    """Whether its scripts stand above and below it."""
    return size == DISPLAY and boxes.kind_at(base, 0) == "big" and base[0] != r"\int"


@lru_cache(maxsize=1 << 10)
def _glyph(glyph: Glyph, size: int) -> float:
    tex, text, kind = glyph
    spaces = sum(tex.count(space) * room for space, room in _SPACES.items())
    scale, is_roomy = _SCALES[size], size < _SCRIPT
    if kind == "space" or not tex:
        return spaces
    if kind == "times":
        return (0.28 if glyph == boxes.DOT else 0.78) * scale + 0.444 * is_roomy
    if kind in _SIGNS:
        sign, room = _SIGNS[kind]
        return sign * scale + room * is_roomy + spaces
    if kind == "bracket":
        return 0.74 if "bigg" in tex else 0.46
    if kind == "big":
        return (1.44 if size == DISPLAY else 1.06) * scale
    if kind in ("word", "operator"):
        return text_width(text) * scale + spaces
    bold = _BOLD if "boldsymbol" in tex else 1
    return sum(_ITALIC.get(character, _DIGIT) for character in text) * bold * scale


def _bracket(fence: Fence, size: int) -> float:
    plain, enlarged, tall = (0.39, 0.46, 0.74) if fence.pair == "()" else (0.28, 0.42, 0.53)
    if fence.pair == "‖‖":
        plain = enlarged = 0.5
    if boxes.is_tall(fence.body):
        return tall + _THIN / 2 if size == DISPLAY else enlarged
    return enlarged if is_enlarged(fence) else plain


def _is_spaced(left: Box, right: Box) -> bool:
    """Whether TeX puts a thin space between the two, as it does around an operator."""
    if (kind := boxes.kind_at(left, -1)) in ("operator", "big"):
        return not isinstance(right, Fence)
    return kind == "space" and boxes.kind_at(right, 0) in ("operator", "big")


def height(box: Box) -> float:
    """Height and depth together, of a line that holds the box."""
    above, below = _extent(box, DISPLAY)
    return max(above, 0.75) + max(below, 0.25)


def _extent(box: Box, size: int) -> tuple[float, float]:
    """Above and below the baseline, by the rules of The TeXbook's appendix G, simplified."""
    scale, is_display = _SCALES[size], size == DISPLAY
    match box:
        case Glyph(tex, _, kind):
            if r"\bigg" in tex or (is_display and tex == r"\int"):
                return _centred(2.4)
            if kind == "big":
                return _centred(1.65 if is_display else 1.2)
            return 0.7 * scale, 0.12 * scale
        case Scripts(base, sub, sup):
            above, below = _extent(base, size)
            small = _script_size(size)
            over, under = (_extent(part, small) if part else None for part in (sup, sub))
            if _has_limits(base, size):
                rise, fall = (sum(limit) + 0.1 if limit else 0 for limit in (over, under))
                return above + rise, below + fall
            return (
                max(0.3 * scale, above - 0.3) + over[0] if over else above,
                max(0.15, below - 0.1) + under[1] if under else below,
            )
        case Stack(top, bottom):
            over, under = (_extent(part, min(size + 1, _SMALLEST)) for part in (top, bottom))
            shift, gap = (0.68, 0.14) if is_display else (0.37, 0.05)
            return (
                max(shift, _AXIS + gap + over[1]) + over[0],
                max(shift, under[0] + gap - _AXIS) + under[1],
            )
        case Accent(body):
            above, below = _extent(body, size)
            return above + 0.25 * scale, below
        case Fence(body) if boxes.is_tall(body):
            above, below = _extent(body, size)
            up, down = _centred(0.6 * ceil(3.1 * max(above - _AXIS, below + _AXIS)))
            return max(above, up), max(below, down)
        case Grid(rows):
            lines = [_extent(Row(cells), DISPLAY) for cells in rows]
            least = 1.45 if any(map(boxes.is_tall, boxes.children(box))) else 0.36
            depths = [*(max(below, least) for _, below in lines[:-1]), max(lines[-1][1], 0.36)]
            return _centred(sum(max(above, 0.84) for above, _ in lines) + sum(depths))
    extents = [(0.0, 0.0), *(_extent(part, size) for part in boxes.children(box))]
    return max(above for above, _ in extents), max(below for _, below in extents)


def _centred(total: float) -> tuple[float, float]:
    return total / 2 + _AXIS, total / 2 - _AXIS
