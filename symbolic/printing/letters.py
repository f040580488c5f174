"""Names as glyphs. Whatever a name holds, it stays text."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from symbolic.printing.boxes import Glyph

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = dict(zip(f"{_SMALL} {_CAPITAL}".split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True))
_TEX_OF = {letter: "\\" + name for name, letter in GREEK.items()}
# Unicode's variants are read as the plain letters, so in text these keep their names.
VARIANTS = ("varepsilon", "vartheta", "varphi", "varrho", "ell")

_ESCAPES = {
    **{special: "\\" + special for special in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}

# TeX's text fonts lack these, and drop them without an error.
_MATHS = {
    **_TEX_OF,
    **{small: f"_{digit}" for digit, small in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{small: f"^{digit}" for digit, small in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "−": "-",
    "′": "'",
    "‖": r"\|",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∇": r"\nabla",
    "∞": r"\infty",
    "∑": r"\sum",
    "√": r"\surd",
    "∈": r"\in",
    "→": r"\to",
    "×": r"\times",
    "·": r"\cdot",
    "ᵀ": r"^\top",
    "∂": r"\partial",
    "∫": r"\int",
}


def printable(text: str) -> str:
    """The text on one line, without the control codes that a terminal or TeX would act on."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(" " if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in composed)


def escape_tex(text: str) -> str:
    """Text that TeX prints as it stands."""
    runs = groupby(printable(text), _MATHS.__contains__)
    return "".join(
        "$" + "{}".join(map(_MATHS.__getitem__, run)) + "$"
        if is_maths
        else "".join(_ESCAPES.get(character, character) for character in run)
        for is_maths, run in runs
    )


def columns(text: str) -> int:
    """The width on a terminal, where Hangul takes two columns and an accent none."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(bool(unicodedata.combining(character)) for character in text)


def word(text: str, font: str = r"\mathrm") -> Glyph:
    if re.fullmatch(r"[A-Za-z0-9_]+", text):
        return Glyph(f"{font}{{{escape_tex(text)}}}", text, "word")
    return Glyph(rf"\text{{{escape_tex(text)}}}", printable(text), "word")


def operator(name: str) -> Glyph:
    return word(name, r"\operatorname")._replace(kind="operator")


@lru_cache(maxsize=1 << 10)
def letter(name: str, font: str = r"\mathit") -> Glyph:
    """A Latin or Greek letter or a numeral; any other name is a word in the font."""
    character = GREEK.get(name, name)
    if character in _TEX_OF:
        return Glyph(_TEX_OF[character], character)
    if name in VARIANTS:
        return Glyph("\\" + name, name)
    if re.fullmatch(r"[0-9]+", name):
        return Glyph(name, name, "digit")
    return Glyph(name, name) if re.fullmatch(r"[A-Za-z]", name) else word(name, font)


def bold(glyph: Glyph) -> Glyph:
    return glyph._replace(tex=rf"\boldsymbol{{{glyph.tex}}}") if glyph.kind == "letter" else glyph
