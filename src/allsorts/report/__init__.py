"""The report: a summary and its charts' data, put through templates that escape everything."""

import base64
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.wording import clipped, figure, percent
from allsorts.explain import description
from allsorts.report import charts
from allsorts.report.view import View

if TYPE_CHECKING:
    from allsorts.pipeline.result import Result

_FOLDER = Path(__file__).parent
_HEIGHTS = {"map": 620, "counts": 460, "stability": 420, "influence": 480, "distances": 480}
_HEIGHTS |= {"tree": 480, "card": 720}


@dataclass(frozen=True, repr=False)
class Plot:
    """A piece of the report as a page of its own. Made by `Result.plot`."""

    html: str
    height: int

    def _repr_html_(self) -> str:
        """A frame keeps its styles and script apart from the notebook's."""
        style = f"width:100%;height:{self.height}px;border:0"
        page = escape(self.html)
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def page(result: "Result", records: bool) -> str:
    """The whole report."""
    return rendered("report.html", View(result, records))


def plot(result: "Result", what: str | int) -> Plot:
    """One section of the report, or one cluster's card."""
    if not isinstance(what, str):
        if what not in result.names:
            raise InputError(f"There is no cluster {what!r}. Choose from {list(result.names)}.")
        view = View(result, records=True)
        card = view.card(list(result.names).index(what))
        return Plot(rendered("plot.html", view, section="card", card=card), _HEIGHTS["card"])
    if what not in (sections := [name for name in _HEIGHTS if name != "card"]):
        raise unknown("plot", what, sections)
    if what == "tree" and "tree" not in result.evidence:
        raise InputError("There is no tree to plot. Only the method 'functional' makes one.")
    return Plot(rendered("plot.html", View(result, records=True), section=what), _HEIGHTS[what])


def compact(summary: Mapping[str, Any]) -> str:
    """The terminal's summary as a table, in a notebook's own styles."""
    return _templates().get_template("compact.html").render(summary=summary)


def rendered(template: str, view: View, **more: Any) -> str:
    """A template filled in, with the styles and the script inline."""
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("report.css", "map.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assets = {"style": style, "script": script, "digest": digest}
    return (
        _templates()
        .get_template(template)
        .render(view=view, summary=view.summary, **assets, **more)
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
    environment.globals.update(charts=charts, words=description)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
