"""The report: a summary and its charts' data, put through templates that escape everything."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2

from allsorts.core.errors import count_of
from allsorts.core.nouns import Noun
from allsorts.core.questions import clipped_header
from allsorts.core.wording import clipped, figure, least_percent, percent
from allsorts.explain import outcome_words, second_cohort, sentences
from allsorts.report import appearance, figures, outcomes
from allsorts.report.groupings import Other
from allsorts.report.plots import Plot, drawer_of
from allsorts.report.view import Page, View
from allsorts.schema.objects import Objects

__all__ = ["Other", "Plot", "View", "compact", "page", "plot", "validation_page"]

_FOLDER = Path(__file__).parent
# They are joined in this order, as one module.
_SCRIPTS = (
    "dom", "state", "downloads", "directory", "scene", "map-controls", "map",
    "roster", "repeat", "search", "compare", "flows", "start",
)  # fmt: skip
_HEIGHTS = {"map": 660, "counts": 620, "stability": 420, "influence": 480, "distances": 480}
_HEIGHTS |= {"tree": 480, "outcomes": 640, "card": 720}
_AROUND_CHART = 60


def page(view: View) -> str:
    """The whole report."""
    return _rendered("report.html", view)


def validation_page(summary: dict[str, Any], objects: Objects, records: bool) -> str:
    """The report on a second cohort."""
    return _rendered("validation.html", Page(summary, objects, records))


def plot(view: View, what: str | int, inputs: Sequence[Path]) -> Plot:
    """One chart or one cluster's card. A notebook shows the report's section, if it has one."""
    draw = cache(drawer_of(view, what))
    shown: dict[str, Any] = {"section": what}
    if not isinstance(what, str):
        shown = {"section": "card", "card": view.card(list(view.names).index(what))}
    if not (height := _HEIGHTS.get(shown["section"])):
        shown["chart"], height = draw(), round(draw().height) + _AROUND_CHART
    return Plot(_rendered("plot.html", view, **shown), height, draw, inputs)


def compact(summary: Mapping[str, Any]) -> str:
    """The terminal's summary as a table, in a notebook's own styles."""
    return _templates().get_template("compact.html").render(summary=summary)


def _rendered(template: str, view: Page, **more: Any) -> str:
    """A template filled in, with the styles and the script inline."""
    style = "".join((_FOLDER / name).read_text("utf-8") for name in ("report.css", "profile.css"))
    script = "\n".join((_FOLDER / f"scripts/{name}.js").read_text("utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assets = {"style": style, "script": script, "digest": digest}
    filled = _templates().get_template(template)
    noun = Noun(*view.summary["noun"])
    title = partial(outcome_words.title_of, view.summary)
    return filled.render(
        view=view, summary=view.summary, noun=noun, title_of=title, **assets, **more
    )


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # each template is compiled for one use
    )
    environment.filters.update(percent=percent, figure=figure, clipped=clipped, count_of=count_of)
    environment.filters.update(least_percent=least_percent, clipped_header=clipped_header)
    environment.globals.update(appearance=appearance, figures=figures, words=sentences)
    environment.globals.update(
        outcomes=outcomes, outcome_words=outcome_words, cohort_words=second_cohort
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
