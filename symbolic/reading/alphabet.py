"""What each character and LaTeX command stands for."""

import re

from symbolic.functions import FUNCTIONS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def meanings(groups: dict[str, str]) -> dict[str, str]:
    """From each meaning and its spellings, to each spelling's meaning."""
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


_LOWER = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho
    sigma sigma tau upsilon phi chi psi omega"""
GREEK_LETTERS = {chr(ord("α") + offset): name for offset, name in enumerate(_LOWER.split())}
GREEK_LETTERS |= {letter.upper(): name.title() for letter, name in GREEK_LETTERS.items()}
VARIANTS = {f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "kappa")}
GREEK = frozenset({*GREEK_LETTERS.values(), *VARIANTS, "ell"})

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff]")
_FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~") + 1)}
_LOOKALIKES = {
    "-": "− – — ― ‒ ‐ ‑ ﹣",
    "\\": "₩ ￦",  # The same key on a Korean keyboard
    "·": "ㆍ ・ ‧",
    "Δ": "∆",
    "⟨": "\u2329 \u3008",
    "⟩": "\u232a \u3009",
    ",": "\u2063",
    " ": "\u2061 \u2062 \u3164",  # Function application, invisible times, the Hangul filler
}
LOOKALIKES = _FULL_WIDTH | {ord(other): plain for other, plain in meanings(_LOOKALIKES).items()}
"""For `str.translate`: one character for one, so that places in the text stay."""

FUNCTION_NAMES = {
    spelling: name for name, entry in FUNCTIONS.items() for spelling in (name, *entry.aliases)
}

NAMES = (
    GREEK_LETTERS
    | {f"\\var{name}": name for name in GREEK_LETTERS.values() if name.istitle()}
    | {f"\\up{name}": name for name in GREEK_LETTERS.values() if name.islower()}
    | {f"\\{name}": name for name in (*GREEK, *FUNCTION_NAMES) if name != "sqrt"}
    | {f"\\{name}": name for name in _words("det tr Tr diag Pr max min sup")}
    | meanings(
        {
            "ell": "ℓ",
            "vartheta": "ϑ 𝜗",
            "infinity": r"\infty ∞",
            "nabla": r"\nabla ∇",
            "partial": r"\partial ∂",
            "∑": r"\sum ∑",
            "∏": r"\prod ∏",
            "√": "√",
            "…": r"… ⋯ ... \dots \ldots \cdots \dotsc",
            "⊤": r"\top \intercal ⊤ ⊺",
        }
    )
)

# What can't be read is refused by name, lest it pass for a symbol.
UNREAD = meanings(
    {
        "a limit": "lim limsup liminf",
        "an infimum": "inf",
        "the place of an extremum": "arg argmax argmin argsup arginf",
        "a remainder": "mod bmod pmod",
        "rounding": "floor ceil lfloor lceil",
        "a function with a jump or a corner": "sgn sign relu ReLU",
        "a definition by cases": "cases dcases",
    }
)

# Token kinds, each with its meanings and their spellings.
_OPERATORS = {
    "SIGN": {"+": "+", "-": "- −", "±": r"± \pm"},
    "TIMES": {
        "*": r"* ∗ ⋆ \ast \star",
        "×": r"× \times",
        "·": r"· ⋅ ∙ • \cdot \cdotp \bullet",
        "/": r"/ ÷ ∕ ⁄ \div \slash",
        "⊙": r"⊙ ∘ \odot \circ",
        "⊗": r"⊗ \otimes",
        "@": "@",
    },
    "POSTFIX": {"!": "!", "'": r"' ′ ’ \prime"},
    "RELATION": {
        "=": r"= == ≡ \equiv",
        ":=": r":= ≔ ≜ ≝ \coloneqq \coloneq \triangleq \defeq",
        "≈": r"≈ ≃ ≅ ≒ ~= \approx \simeq \cong \approxeq \fallingdotseq",
        "∝": r"∝ \propto",
        ">": r"> \gt",
        "<": r"< \lt",
        "≥": r">= ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
        "≤": r"<= ≤ ⩽ ≦ \le \leq \leqslant \leqq",
        "≠": r"!= ≠ \ne \neq",
        "≻": r"≻ \succ",
        "≺": r"≺ \prec",
        "~": r"∼ \sim",
        "in": r"∈ \in",
        "not in": r"∉ \notin",
    },
    "SEPARATOR": {
        ",": ",",
        ";": ";",
        ":": r": ∶ \colon",
        "|": r"\mid",
        "‖": r"\parallel",
        "and": r"∧ \land \wedge",
        "or": r"∨ \lor \vee",
        "for": r"∀ \forall",
        "over": r"\over",
        "choose": r"\choose",
    },
    "OPEN": {
        "(": r"( \lparen",
        "[": r"[ \lbrack",
        "set": r"\{ \lbrace",
        "⟨": r"⟨ \langle",
        "|": r"\lvert",
        "‖": r"\lVert",
    },
    "CLOSE": {
        "(": r") \rparen",
        "[": r"] \rbrack",
        "set": r"\} \rbrace",
        "⟨": r"⟩ \rangle",
        "|": r"\rvert",
        "‖": r"\rVert",
    },
    "BAR": {"|": r"| ∣ \vert", "‖": r"‖ ∥ \| \Vert"},
    "INTEGRAL": {"∫": r"∫ \int"},
}
OPERATORS = {
    spelling: (kind, meaning)
    for kind, spellings in _OPERATORS.items()
    for spelling, meaning in meanings(spellings).items()
}
EQUALITIES, BOUNDS = ("=", ":=", "≈", "∝"), ("≥", "≤", ">", "<")
LINKS = (*EQUALITIES, *BOUNDS, "≠")
WORD_OPERATORS = {"in": "RELATION", "and": "SEPARATOR", "or": "SEPARATOR", "for": "SEPARATOR"}

LAYOUTS = meanings(
    {"frac": r"\frac \tfrac \dfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \tbinom \dbinom"}
)
STYLES = meanings(
    {
        "upright": r"""\mathrm \operatorname \text \textrm \textup \textnormal \mathsf \textsf
            \mathtt \texttt \mbox \textsc""",
        "italic": r"\mathit \textit",
        "bold": r"\mathbf \boldsymbol \bm \pmb \textbf \vec \bold \symbf",
        "script": r"\mathcal \mathscr",
        "double": r"\mathbb \mathds \mathbbm \Bbb",
    }
)
STYLE_SWITCHES = {r"\rm": "upright", r"\sf": "upright", r"\bf": "bold", r"\cal": "script"}
MARKS = meanings(
    {
        "hat": "\\hat \\widehat \u0302",
        "bar": "\\bar \\overline \u0304 \u0305",
        "tilde": "\\tilde \\widetilde \u0303",
    }
)

SPACES = frozenset({"\\ ", "\\\n"}) | _words(
    r"\, \; \: \> ~ \thinspace \enspace \medspace \thickspace \space \nobreakspace \hfill"
)
BREAKS = frozenset({r"\quad", r"\qquad", r"\\", r"\newline"})
IGNORED = _words(r"""\! \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag
    \allowbreak \negthinspace \mathstrut \strut \qedhere \middle \big \Big \bigg \Bigg \bigm \Bigm
    \biggm \Biggm \[ \] \( \) $ \pause \small \footnotesize \scriptsize \large \Large""")
LEFT = _words(r"\left \mleft \bigl \Bigl \biggl \Biggl")
RIGHT = _words(r"\right \mright \bigr \Bigr \biggr \Biggr")

STACKS = (r"\overset", r"\underset", r"\stackrel")
# How many arguments are no part of the mathematics, and whether one that is follows them.
DECORATIONS = (
    dict.fromkeys(
        _words(r"\color \label \tag \hspace \mspace \vspace \phantom \vphantom \hphantom"),
        (1, False),
    )
    | dict.fromkeys((*_words(r"\textcolor \mathcolor \colorbox"), *STACKS), (1, True))
    | dict.fromkeys(
        _words(r"""\boxed \underbrace \overbrace \underline \mathop \mathord \mathbin \mathrel
        \mathopen \mathclose \ensuremath \smash \alert \cancel"""),
        (0, True),
    )
)
MATRICES = frozenset({"pmatrix", "bmatrix", "vmatrix", "matrix", "smallmatrix", "array"})
ALIGNMENTS = _words(
    """aligned align alignat alignedat flalign split equation gathered gather multline multlined
    eqnarray displaymath"""
)
