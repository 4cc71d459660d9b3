"""Figures and tables as the docs show them."""

from collections.abc import Iterable, Sequence

NONE = "–"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """Returns a table whose first columns are labels, and whose others are aligned to the right."""
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    lines = [header, rule, *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def figure(number: float) -> str:
    """Rounds to three digits, or to a whole number if that keeps more."""
    return f"{number:,.0f}" if abs(number) >= 99.5 else f"{number:.3g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 0.9995 else f"{figure(seconds * 1000)} ms"


def percent(share: float | None) -> str:
    if share is None:
        return NONE
    if 1e-6 < abs(share) < 1e-4:
        return "<0.01%"
    return f"{figure(round(share * 100, 2) + 0.0)}%"
