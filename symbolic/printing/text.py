"""Boxes as one line of Unicode."""

from symbolic.printing import boxes
from symbolic.printing.boxes import Accent, Box, Fence, Glyph, Grid, Row, Scripts, Stack, Tint
from symbolic.printing.style import Style

_BELOW = dict(zip("0123456789ijkmn=", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙ₌", strict=True))
_ABOVE = dict(zip("0123456789−′*ᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻′*ᵀ", strict=True))
_UNCOLOURED = Style()


def paint(text: str, role: str, style: Style) -> str:
    colour = dict(style.colours).get(role)
    if colour is None:
        return text
    red, green, blue = bytes.fromhex(colour[1:])
    return f"\x1b[38;2;{red};{green};{blue}m{text}\x1b[39m"


def to_text(box: Box, style: Style = _UNCOLOURED) -> str:
    match box:
        case Glyph(_, text):
            return text
        case Row(items):
            return "".join([to_text(item, style) for item in items])
        case Tint(body, role):
            return paint(to_text(body, style), role, style)
        case Scripts(base, sub, sup):
            below = _script(sub, "_", _BELOW, "{}", style) if sub else ""
            above = _script(sup, "^", _ABOVE, "()", style) if sup else ""
            return to_text(base, style) + below + above
        case Accent(body, _, mark):
            return to_text(body, style) + mark
        case Fence(body, pair):
            return pair[0] + to_text(body, style) + pair[1]
        case Stack() | Grid():
            raise AssertionError("text is laid out on one line")


def _script(box: Box, sign: str, small: dict[str, str], pair: str, style: Style) -> str:
    text = to_text(box)
    if isinstance(box, Fence) and box.pair == pair:  # the order of a derivative
        order = _script(box.body, sign, small, pair, style)
        return sign + to_text(box, style) if order.startswith(sign) else f"⁽{order}⁾"
    if all(character in small for character in text):
        return "".join(small[character] for character in text)
    return sign + to_text(box if _is_one_symbol(box) else Fence(box, pair), style)


def _is_one_symbol(box: Box) -> bool:
    match box:
        case Tint(body):
            return _is_one_symbol(body)
        case Scripts(base, None, boxes.STAR):
            return _is_one_symbol(base)
        case Scripts(base, sub, None) if sub:
            return _is_one_symbol(base) and all(c in _BELOW for c in to_text(sub))
    return isinstance(box, Glyph)
