"""Rewrites the marked parts of docs/benchmarks.md from the results."""

import json
import re

from .markdown import table
from .process import REPOSITORY
from .results import grouped
from .suite import Options, Suite

PAGE = "docs/benchmarks.md"
NOT_RUN = "Not measured yet."


def rewrite(suites: list[Suite], options: Options) -> None:
    """Writes the page under options.out, with the text of the one in the repository."""
    page = (REPOSITORY / PAGE).read_text(encoding="utf-8")
    settings: dict[str, dict[str, str]] = {}
    for suite in suites:
        results, text = options.results(suite.name), NOT_RUN
        if results.exists():
            setting = json.loads(results.with_suffix(".json").read_bytes())
            text = f"{suite.render(options)}\n\nFrom `{setting['command']}`."
            if suite.timed:
                settings[suite.name] = setting
        page = _fill(page, suite.name, text)
    alike = grouped(settings, lambda name: tuple(settings[name][key] for key in ("date", "machine", "versions")))
    rows = [[", ".join(names), *setting] for setting, names in alike.items()]
    page = _fill(page, "setting", table(["suites", "date", "machine", "versions"], rows, labels=4) if rows else NOT_RUN)
    (options.out / PAGE).write_text(page, encoding="utf-8")


def _fill(page: str, name: str, text: str) -> str:
    begin, end = f"<!-- generated: {name} -->", "<!-- end -->"
    page, found = re.subn(f"{begin}.*?{end}", lambda _: f"{begin}\n\n{text}\n\n{end}", page, flags=re.DOTALL)
    if found != 1:
        raise ValueError(f"{PAGE} must hold {begin} once, followed by {end}")
    return page
