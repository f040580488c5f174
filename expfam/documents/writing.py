"""From blocks to a file, in the format that its extension names."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from expfam.documents import blocks as b
from expfam.documents import setting
from expfam.documents.document import Document
from expfam.documents.latex import latex
from expfam.documents.markdown import markdown
from expfam.documents.pdf import compiled, installed_engines
from expfam.documents.saving import check_writable, save_all
from expfam.documents.slides import paginate
from expfam.style import Options
from symbolic.errors import InputError

DOCUMENTS = (".tex", ".pdf", ".md", ".html", ".pptx")
PICTURES = (".svg", ".png")
_ALIASES = {".htm": ".html", ".markdown": ".md"}
_FRAGMENTS = (".tex", ".md")


def checked_format(
    path: Path, fragment: bool, force: bool, formats: Sequence[str] = DOCUMENTS + PICTURES
) -> str:
    """The extension. Whatever would stop the writing is refused now, before the work is done."""
    suffix = _ALIASES.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in formats:
        raise InputError(f"the format comes from the extension: end {path} in {', '.join(formats)}")
    if fragment and suffix not in _FRAGMENTS:
        raise InputError(f"a fragment is a {' or '.join(_FRAGMENTS)} file, not {suffix}")
    if suffix == ".pdf" and ".tex" in formats:  # a figure's PDF needs no TeX
        installed_engines()
    check_writable(path, force)
    return suffix


def _figure_folder(path: Path) -> str:
    """A name that TeX takes as it is, and that no other document in the folder shares."""
    stem = re.sub(r"[^A-Za-z0-9-]+", "-", path.stem).strip("-")
    if stem != path.stem:
        stem += hashlib.sha256(bytes(Path(path.stem))).hexdigest()[:4]
    return f"{stem}-figures"


def write(
    blocks: Iterable[b.Block],
    path: str | PathLike[str],
    options: Options,
    *,
    title: b.Words = (),
    subtitle: b.Words = (),
    slides: bool = False,
    fragment: bool = False,
    force: bool = False,
    progress: setting.Progress | None = None,
) -> list[Path]:
    """The files written: the document first, then any figures that it needs beside it."""
    path, progress = Path(path), progress or (lambda _: None)
    suffix = checked_format(path, fragment, force)
    is_tex = suffix in (".tex", ".pdf")
    options = options.but(format="latex" if is_tex else "katex", named_colours=True, terminal=False)
    if slides := (slides or suffix == ".pptx") and suffix not in PICTURES:
        page = setting.HOST_SLIDE if fragment and is_tex else setting.SLIDE
    else:
        page = setting.HOST_NOTES if fragment and is_tex else setting.NOTES
    kept = (block for block in blocks if suffix == ".html" or not isinstance(block, b.Widget))
    items = tuple(setting.set_blocks(kept, options, page))
    deck = tuple(paginate(items, page)) if slides else None
    document = Document(title, subtitle, items, deck, options, page, fragment, progress)
    progress(path.name)
    return save_all(_files(document, path, suffix), force)


def _files(document: Document, path: Path, suffix: str) -> dict[Path, str | bytes]:
    match suffix:
        case ".tex":
            source, figures = latex(document, _figure_folder(path))
            return {path: source} | {path.parent / name: data for name, data in figures.items()}
        case ".pdf":
            return {path: compiled(*latex(document, "figures"), document.progress)}
        case ".md":
            return {path: markdown(document)}
        case ".html":
            from expfam.documents.html import html

            return {path: html(document)}
        case ".pptx":
            from expfam.documents.powerpoint import powerpoint

            return {path: powerpoint(document)}
    from expfam.documents.plate import plate

    return {path: plate(document, suffix)}
