"""Rows of results as CSV files, with a column for each field of a dataclass."""

import csv
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = TypeVar("Row", bound="DataclassInstance")
Item = TypeVar("Item")
Key = TypeVar("Key")


def write_rows(path: Path, rows: Sequence["DataclassInstance"]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(rows[0]))
        writer.writerows([f"{v:.10g}" if isinstance(v, float) else v for v in asdict(row).values()] for row in rows)


def read_rows(path: Path, kind: type[Row]) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [kind(**{f.name: _parse(f.type, record[f.name]) for f in fields(kind)}) for record in csv.DictReader(file)]


def _parse(kind: Any, text: str) -> Any:
    if optional := get_args(kind):
        return optional[0](text) if text else None
    return kind(text)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Groups items, in order of first appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
