"""Node names as text in a picture: never as mathematics, and in a font that has their letters."""

from typing import Any

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties

LONGEST = 18


def lettering(names: list[Any], positions: list[int]) -> tuple[list[str], dict[str, Any]]:
    """The labels to draw, and the text options to draw them with.

    A name that no installed font can write becomes its position, as "#12".
    """
    texts = [_one_short_line(str(name)) for name in names]
    families, missing = [], set("".join(texts))
    installed = sorted({font.name for font in font_manager.fontManager.ttflist if _plain(font)})
    for family in ["DejaVu Sans", *installed]:
        if not missing:
            break
        font = font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
        if found := {letter for letter in missing if font.get_char_index(ord(letter))}:
            families.append(family)
            missing -= found
    labels = [
        text if missing.isdisjoint(text) else f"#{position}"
        for text, position in zip(texts, positions, strict=True)
    ]
    return labels, {"family": ["DejaVu Sans", *families], "parse_math": False, "usetex": False}


def _plain(font: font_manager.FontEntry) -> bool:
    """Matplotlib's Last Resort font claims every letter and draws a box for each."""
    return font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name


def _one_short_line(name: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"
