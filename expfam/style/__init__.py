"""How output looks: options and palettes."""

from expfam.style.options import Options
from expfam.style.palettes import PALETTES, Palette, load_palette

__all__ = ["PALETTES", "Options", "Palette", "load_palette"]
