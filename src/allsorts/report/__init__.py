"""The report: a summary and its charts' data, put through templates that escape everything."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import jinja2

from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.nouns import Noun
from allsorts.core.wording import clipped, figure, least_percent, percent
from allsorts.explain import outcome_words, second_cohort, sentences
from allsorts.report import charts, outcomes
from allsorts.report.groupings import Other
from allsorts.report.view import Page, View

__all__ = ["Other", "Plot", "View", "compact", "page", "plot", "validation_page"]

_FOLDER = Path(__file__).parent
# They are joined in this order, as one module.
_SCRIPTS = (
    "dom", "state", "downloads", "directory", "scene", "map-controls", "map",
    "roster", "repeat", "search", "compare", "flows", "start",
)  # fmt: skip
_HEIGHTS = {"map": 660, "counts": 620, "stability": 420, "influence": 480, "distances": 480}
_HEIGHTS |= {"tree": 480, "outcomes": 640, "card": 720}


@dataclass(frozen=True, repr=False)
class Plot:
    """A piece of the report as a page of its own. Made by `Result.plot`."""

    html: str
    height: int

    def _repr_html_(self) -> str:
        """A frame keeps its styles and script apart from the notebook's."""
        style = f"width:100%;height:{self.height}px;border:0"
        page, allowed = escape(self.html), "allow-scripts allow-downloads"
        return f'<iframe sandbox="{allowed}" style="{style}" srcdoc="{page}"></iframe>'


def page(view: View) -> str:
    """The whole report."""
    return _rendered("report.html", view)


def validation_page(summary: dict[str, Any], source: str, records: bool) -> str:
    """The report on a second cohort."""
    return _rendered("validation.html", Page(summary, source, records))


def plot(view: View, what: str | int) -> Plot:
    """One section of the report, or one cluster's card."""
    if not isinstance(what, str):
        if what not in view.names:
            raise InputError(f"There is no cluster {what!r}. Choose from {list(view.names)}.")
        card = view.card(list(view.names).index(what))
        return Plot(_rendered("plot.html", view, section="card", card=card), _HEIGHTS["card"])
    if what not in (sections := [name for name in _HEIGHTS if name != "card"]):
        raise unknown("plot", what, sections)
    if what == "tree" and "tree" not in view.summary["evidence"]["method"]:
        raise InputError("There is no tree to plot. Only the method 'functional' makes one.")
    if what == "outcomes" and not (view.summary["outcomes"] or view.summary["survival"]):
        raise InputError("There are no outcomes to plot. Give `outcomes` or `survival`.")
    return Plot(_rendered("plot.html", view, section=what), _HEIGHTS[what])


def compact(summary: Mapping[str, Any]) -> str:
    """The terminal's summary as a table, in a notebook's own styles."""
    return _templates().get_template("compact.html").render(summary=summary)


def _rendered(template: str, view: Page, **more: Any) -> str:
    """A template filled in, with the styles and the script inline."""
    style = (_FOLDER / "report.css").read_text("utf-8")
    script = "\n".join((_FOLDER / f"scripts/{name}.js").read_text("utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assets = {"style": style, "script": script, "digest": digest}
    filled = _templates().get_template(template)
    noun = Noun(*view.summary["noun"])
    return filled.render(view=view, summary=view.summary, noun=noun, **assets, **more)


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
    environment.filters.update(least_percent=least_percent)
    environment.globals.update(charts=charts, words=sentences)
    environment.globals.update(
        outcomes=outcomes, outcome_words=outcome_words, cohort_words=second_cohort
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
