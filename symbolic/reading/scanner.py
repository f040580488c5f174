"""From plain text, Unicode and LaTeX to one stream of tokens, with their places in the text."""

from __future__ import annotations

import re
from collections.abc import Callable

from symbolic.reading import alphabet
from symbolic.reading.source import MAX_NESTING, Source, Span
from symbolic.reading.tokens import (
    BLANK,
    BLANKS,
    GLUED,
    OPERAND_ENDS,
    SPACED,
    WORDS_REFUSED,
    Stream,
    Token,
)

_LEXEME = re.compile(
    BLANKS
    + r"""( [A-Za-z]+ | \\[A-Za-z]+ | \\. | [0-9]*\.[0-9]+ | [0-9]+
    | \*\* | \.\.\.? | [:=<>~]= | (?<![\w)}])!= | !=(?=\s*-?[0-9]) | . )""",
    re.VERBOSE | re.DOTALL,
)
# What is only tried, and may be given back, has a bound: else each word would scan all the rest.
_IDENTIFIER = re.compile(r"[A-Za-z]+[A-Za-z0-9]{0,60}(?:\\?_[A-Za-z0-9]{1,60}){0,8}")
_HYPHENATED = re.compile(r"[A-Za-z]{3,}(?:-[A-Za-z]{2,}){1,8}")
_WORD = re.compile(r"[A-Za-z]+[0-9]*")
_LABEL = re.compile(r"[ijk](?=[A-Za-z]+_[ijk])|[A-Za-z]+[0-9]*|[0-9]+(?:[ijk]{1,2}(?![A-Za-z_]))?")
_EXPONENT = re.compile(r"[eE][-+]?[0-9]+(?![0-9.^])")
_KEYWORD_END = re.compile(r"\s*=(?!=)")
_PHRASE = re.compile(
    r"""(?:is\s+)? (?:an?\s+)? (?:symmetric\s+)?
    ( (?:posi|nega)tive[\s-]+definite | (?:(?:positive|non-?negative)\s+)?(?:integer|real)
    | positive | non-?negative | negative | symmetric ) (?:\s+number)? \b (?!\s*\()""",
    re.VERBOSE,
)
_STAR = re.compile(
    r"\s*(?:[*∗⋆]|\\ast\b|\\star\b|\{\s*(?:[*∗⋆]|\\ast|\\star)(?:\s*(?:\\prime|'))*\s*\})"
)
_STARRED_NAME = re.compile(r"[A-Za-z]\^(?:\*|\{\*\})\}")
_PRIMES = re.compile(r"\s*(?:\\prime|\{(?:\s*\\prime)+\s*\})")
_OPTION = re.compile(r"\*?(?:\[[^\]\[]*\])?")
_POSITION = re.compile(r"\[[tbc]\]")
_LENGTH = re.compile(r"(?<=\\\\)\*?(?:\[\s*-?[0-9.]*\s*(?:pt|e[mx]|[cm]m|in|mu|\\[a-z]+)\s*\])?")
_KEYWORD_CALL = re.compile(r"\s*(?:\\left)?\(\s*(?:\\[a-z]+\{)?[A-Za-z_\\]+\}?\s*\{?=")
_BRACED = re.compile(r"\s*\{([^{}]*)\}")
_PART_OF_SET = re.compile(r"(\{)?(?:(\+\+?)(?![\w(])|(>|≥|\\geq?)\s*0)(?(1)\})")
_DIGITS = re.compile(r"[0-9](\.?[0-9]+)")
_SCRIPT = re.compile(r"\s*[_^]")
_ROW_WITH_SIGN = re.compile(r"\s*[-+](?:(?!\\\\)[^&=]){1,200}&\s*=")
_DIGITS_OR_LINKS = frozenset("0123456789_\\")
_WORD_FONTS = ("upright", "italic")


def scan(source: Source, knows: Callable[[str], bool]) -> list[Token]:
    scanner = _Scanner(source, knows)
    if scanner.up_to_brace():
        raise scanner.fail("this `}` closes nothing")
    return scanner.tokens


class _Scanner(Stream):
    def __init__(self, source: Source, knows: Callable[[str], bool]) -> None:
        super().__init__(source, knows)
        self.depth, self.style = 0, ""
        self.environments: list[str] = []

    def lexeme(self) -> str:
        """The next piece of the text, or nothing at its end."""
        found = _LEXEME.match(self.text, self.at)
        if found is None:
            return ""
        self.start = found.start(1)
        if self.start > self.at and not self.gap:
            self.gap = BLANK
        self.at = found.end()
        return found[1]

    def up_to_brace(self) -> bool:
        """Read on to a closing brace, and tell whether there is one."""
        while (lexeme := self.lexeme()) and lexeme != "}":
            self.read(lexeme)
        return bool(lexeme)

    def read(self, lexeme: str) -> None:
        if operator := alphabet.OPERATORS.get(lexeme):
            self.emit(operator[0], operator[1])
        elif lexeme == ".." or alphabet.NAMES.get(lexeme) == "…":
            self.dots(lexeme)
        elif lexeme in alphabet.NAMES:
            self.emit("NAME", alphabet.NAMES[lexeme], self.style)
        elif lexeme.isascii() and lexeme.isalpha():
            self.word(lexeme)
        elif lexeme[-1] in "0123456789" and lexeme[0] != "\\":
            if not self.source.latex or lexeme == "1":
                lexeme += self.match(_EXPONENT)
            self.emit("NUMBER", lexeme, self.style)
        elif lexeme in ("^", "**", "_"):
            self.script(lexeme)
        elif lexeme == "{":
            is_invisible = self.source.latex or _STARRED_NAME.match(self.text, self.at)
            self.braces("brace" if is_invisible else "set")
        elif lexeme == "⁺" and self.tokens and self.tokens[-1].style == "double":
            self.emit("SCRIPT", "_")
            self.emit("NAME", "+")
        elif lexeme == ".":
            self.emit("STOP", ".")
        elif lexeme == "~" and not self.source.latex:
            self.emit("RELATION", "~")
        elif lexeme in ("&", r"\\") and self.environments:
            self.match(_LENGTH)
            self.emit("SEPARATOR", lexeme)
        elif lexeme in alphabet.SPACES:
            self.gap = SPACED
        elif lexeme in alphabet.BREAKS:
            self.match(_LENGTH)
            is_row = lexeme == r"\\" and _ROW_WITH_SIGN.match(self.text, self.at)
            self.emit("SEPARATOR" if is_row else "BREAK", ",", "row" * (lexeme == r"\\"))
        elif lexeme in alphabet.IGNORED or lexeme == "&":
            pass
        elif lexeme[0] == "\\":
            self.command(lexeme)
        else:
            self.character(lexeme)

    def word(self, letters: str) -> None:
        last, after = self.tokens[-1] if self.tokens else None, self.text[self.at : self.at + 1]
        # The a of `n a positive integer` is an article, but that of `2a integer` isn't.
        may_follow = last and last.kind in (("NAME",) if letters == "a" else OPERAND_ENDS)
        if may_follow and (found := _PHRASE.match(self.text, self.start)):
            self.at = found.end()
            self.emit("RELATION", "is")
            words = found[1].replace("non-", "non").replace("-", " ").split()
            return self.emit("NAME", "_".join(words), "upright")
        is_letter = len(letters) == 1 and after not in _DIGITS_OR_LINKS
        if is_letter or (after == "(" and letters in alphabet.FUNCTION_NAMES):
            return self.emit("NAME", letters, self.style)
        if letters in alphabet.UNREAD and self.text.startswith("_{", self.at):
            raise self.unread(letters)
        self.at = self.start
        return self.identifier(last)

    def identifier(self, last: Token | None) -> None:
        """A name of several letters, with the underscores and hyphens that belong to it."""
        found = _HYPHENATED.match(self.text, self.at)
        if found and _KEYWORD_CALL.match(self.text, found.end()):
            return self.emit("NAME", self.match(_HYPHENATED).replace("-", "_"), "upright")
        whole = (written := self.match(_IDENTIFIER)).replace("\\", "")
        if whole != written and self.style in _WORD_FONTS:
            return self.emit("NAME", whole, self.style)
        is_keyword = last and last.text in ("(", ",") and _KEYWORD_END.match(self.text, self.at)
        if whole in alphabet.WORD_OPERATORS and last and not is_keyword:
            return self.emit(alphabet.WORD_OPERATORS[whole], whole)
        stem = whole.partition("_")[0]
        is_name = is_keyword or self.knows(whole) or self.style in _WORD_FONTS
        is_law = _KEYWORD_CALL.match(self.text, self.at)
        if len(stem) > 1 and (
            is_law or whole in alphabet.FUNCTION_NAMES or (is_name and stem not in alphabet.GREEK)
        ):
            return self.emit("NAME", whole, self.style)
        self.at = self.start
        word = self.match(_WORD)
        known = len(word) == 1 or self.knows(word) or self.style in _WORD_FONTS
        return self.emit("NAME", word, self.style if known else "word")

    def dots(self, lexeme: str) -> None:
        """`0, 1, 2...` and `1..n` get the commas of `1, …, n`."""
        kinds = [token.kind for token in self.tokens[-2:]]
        if kinds == ["SEPARATOR", "NUMBER"] or (lexeme == ".." and kinds[-1:] == ["NUMBER"]):
            self.emit("SEPARATOR", ",")
        self.emit("NAME", "…")
        if lexeme == "..":
            self.emit("SEPARATOR", ",")

    def unread(self, name: str) -> Exception:
        """The refusal of a command or an environment."""
        if what := alphabet.UNREAD.get(name.lstrip("\\")):
            return self.fail(f"{what} can't be read")
        if name.startswith("\\"):
            return self.fail(f"`{name}` is not a command that can be read")
        return self.fail(f"the environment `{name}` can't be read here")

    def script(self, lexeme: str) -> None:
        if lexeme == "^" and (star := self.match(_STAR)):
            self.emit("POSTFIX", "*")
            return self.primes(star.count("prime") + star.count("'"))
        if lexeme == "^" and (primes := self.match(_PRIMES)):
            return self.primes(primes.count("prime"))
        part = _PART_OF_SET.match(self.text, self.at)
        if part and any(token.text in (*"RZNS",) for token in self.tokens[-2:]):
            self.at = part.end()
            self.emit("SCRIPT", "_")
            return self.emit("NAME", part[2] or ("≥0" if part[3] != ">" else ">0"))
        self.emit("SCRIPT", "_" if lexeme == "_" else "^")
        self.start = self.at
        if not self.source.latex or lexeme == "**":
            if lexeme == "_" and (label := self.match(_LABEL)):
                self.emit("NUMBER" if label.isdigit() else "NAME", label)
            elif self.more() and self.text[self.at] == "{":
                self.argument()
            return None
        if self.more() and self.text[self.at] == "-":
            self.read(self.lexeme())
        if self.more() and self.text[self.at] == "(":
            return None
        if digits := _DIGITS.match(self.text, self.at):
            where = Span(self.at - 1, digits.end())
            apart = f"{lexeme}{{{digits[0][0]}}} {digits[1]}"
            raise self.source.ambiguous(where, f"{lexeme}{{{digits[0]}}}", apart)
        return self.argument()

    def argument(self, kind: str = "{") -> None:
        """One argument as TeX takes it: a braced group, or else one character or command."""
        if not self.more() or self.text[self.at] in "}^_&":
            raise self.fail("an argument is missing after this")
        self.start = self.at
        if self.text[self.at] == "{":
            self.at += 1
            return self.braces(kind)
        self.emit("OPEN", kind)
        word = _WORD.match(self.text, self.at)
        if self.text[self.at].isascii() and self.text[self.at].isalnum():
            self.at = word.end() if word and word[0] in alphabet.GREEK else self.at + 1
            text = self.text[self.start : self.at]
            self.emit("NUMBER" if text.isdigit() else "NAME", text, self.style)
        else:
            self.descend()
            self.read(self.lexeme())
            self.depth -= 1
        self.start = self.at
        return self.emit("CLOSE", kind)

    def descend(self) -> None:
        # Fonts and colours add braces that the pairing drops, so it holds the true limit.
        self.depth += 1
        if self.depth > 2 * MAX_NESTING:
            raise self.source.too_deep(Span(self.start, self.at))

    def braces(self, kind: str) -> None:
        opening, style = Span(self.start, self.at), self.style
        self.emit("OPEN", kind)
        self.descend()
        if not self.up_to_brace():
            raise self.source.error("this `{` is never closed", opening)
        self.depth, self.style = self.depth - 1, style
        gap = self.gap
        self.emit("CLOSE", kind)
        self.gap = gap if gap == SPACED else GLUED

    def skip_argument(self) -> None:
        start, depth = self.start, 0
        while lexeme := self.lexeme():
            self.start, depth = start, depth + (lexeme == "{") - (lexeme == "}")
            if depth <= 0:
                return
        raise self.fail("the argument of this command is never closed")

    def command(self, name: str) -> None:
        if name in alphabet.LAYOUTS:
            self.emit("LAYOUT", alphabet.LAYOUTS[name])
            self.argument()
            self.argument()
        elif name == r"\sqrt":
            self.root()
        elif name in alphabet.LEFT or name in alphabet.RIGHT:
            self.delimiter("OPEN" if name in alphabet.LEFT else "CLOSE")
        elif name in alphabet.STYLES:
            self.styled(alphabet.STYLES[name])
        elif name in alphabet.STYLE_SWITCHES:
            self.style = alphabet.STYLE_SWITCHES[name]
        elif name in alphabet.MARKS:
            self.marked(alphabet.MARKS[name])
        elif name in alphabet.DECORATIONS:
            self.decoration(name, *alphabet.DECORATIONS[name])
        elif name in (r"\begin", r"\end"):
            self.environment(name == r"\begin")
        else:
            raise self.unread(name)

    def root(self) -> None:
        self.emit("LAYOUT", "root")
        if self.more() and self.text[self.at] == "[":
            self.descend()
            while (lexeme := self.lexeme()) and lexeme != "]":
                self.read(lexeme)
            self.depth -= 1
            self.emit("CLOSE", "[")
        else:
            self.emit("NUMBER", "2")
        self.argument()

    def delimiter(self, side: str) -> None:
        self.more()
        lexeme = self.match(_LEXEME)
        kind, text = alphabet.OPERATORS.get({"<": "⟨", ">": "⟩"}.get(lexeme, lexeme), ("", ""))
        if kind in ("OPEN", "CLOSE", "BAR"):
            self.emit(side if kind == "BAR" else kind, text)
        elif lexeme != ".":
            raise self.fail("a bracket must follow this command")

    def wrapped(self) -> list[Token]:
        """The argument of a command that changes only its looks."""
        first, start = len(self.tokens), self.start
        self.argument("wrap")
        self.tokens[first].start = start
        return self.tokens[first + 1 : -1]

    def styled(self, style: str) -> None:
        self.at += self.text.startswith("*", self.at)
        found = _BRACED.match(self.text, self.at) if style == "upright" else None
        content = found[1] if found else ""
        if found and _HYPHENATED.fullmatch(content):
            self.at = found.end()
            return self.emit("NAME", content.replace("-", "_"), style)
        if found and _is_prose(content):
            self.at = found.end()
            raise self.fail(WORDS_REFUSED)
        outer, self.style = self.style, style
        self.wrapped()
        self.style = outer
        return None

    def marked(self, mark: str) -> None:
        start = self.start
        inner = [token for token in self.wrapped() if token.text != "wrap"]
        is_letter = inner and inner[0].kind == "NAME" and inner[0].style != "word"
        if not is_letter or inner[0].mark or (len(inner) > 1 and inner[1].text != "_"):
            raise self.source.error("only one letter can take a mark", Span(start, self.at))
        inner[0].mark = mark

    def decoration(self, name: str, skipped: int, has_content: bool) -> None:
        start, gap = self.start, self.gap
        for _ in range(skipped):
            self.match(_OPTION)
            self.skip_argument()
        defines = re.search(r"def|triangle|Delta", self.text[start : self.at])
        self.gap = gap
        if has_content:
            inner = self.wrapped()
            if name in alphabet.STACKS and inner and inner[0].kind in ("NAME", "NUMBER"):
                reason = f"`{name}` can be read only on a sign or a relation"
                raise self.source.error(reason, Span(start, self.at))
            if defines and name in alphabet.STACKS and inner and inner[0].text == "=":
                inner[0].text = ":="
        if name.endswith("brace") and self.match(_SCRIPT):
            self.skip_argument()

    def environment(self, begins: bool) -> None:
        name = self.match(_BRACED).strip("{}* \n")
        bracket = "determinant" if name == "vmatrix" else "matrix"
        if begins:
            self.match(_POSITION)
        if begins and name in ("array", "alignat", "alignedat"):
            self.skip_argument()
        if name in alphabet.MATRICES and begins:
            self.environments.append(name)
            self.emit("OPEN", bracket)
        elif self.environments[-1:] == [name]:
            self.environments.pop()
            if self.tokens[-1].text == r"\\":
                self.tokens.pop()
            self.emit("CLOSE", bracket)
        elif name not in alphabet.ALIGNMENTS:
            raise self.unread(name)


def _is_prose(text: str) -> bool:
    """Whether upright text is more than a name, or a word that joins conditions."""
    word = text.strip()
    is_read = word in alphabet.WORD_OPERATORS or word in alphabet.FUNCTION_NAMES
    if is_read or len(word) < 2 or "\\" in word or _PHRASE.fullmatch(word):
        return False
    return " " in text or not word.isascii()
