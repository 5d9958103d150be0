"""One chart of a result, to show in a notebook or save as a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from allsorts.core.errors import InputError, unknown
from allsorts.core.nouns import Noun
from allsorts.io.outputs import FilePath, write_whole
from allsorts.report import figures
from allsorts.report.appearance import MOST_DRAWN
from allsorts.report.figures.legends import cluster_legend
from allsorts.report.figures.svg import WIDTH, Drawing, column, grid, paragraph, titled
from allsorts.report.view import View

_MARGIN = 16
_PPI = 300
_MOST_ESTIMATES = 12


@dataclass(frozen=True, repr=False)
class Plot:
    """A piece of the report, which a notebook displays and `save` writes. Made by `Result.plot`."""

    html: str
    height: int
    _draw: Callable[[], Drawing]
    _inputs: Sequence[Path]

    @property
    def svg(self) -> str:
        """The chart with its title and legend, as the text of an SVG file."""
        return self._draw().svg(_MARGIN)

    def save(self, path: FilePath) -> None:
        """Write the chart as ``.svg``, ``.png`` or ``.pdf``. No input is overwritten.

        PNG and PDF need the extra ``figures``.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png", ".pdf"):
            raise InputError(
                f"A chart cannot be saved as {Path(path).name!r}. End the name with .svg, .png or "
                ".pdf."
            )
        contents = self.svg.encode() if suffix == ".svg" else _converted(self.svg, suffix)
        write_whole({path: contents}, self._inputs)

    def _repr_html_(self) -> str:
        """A frame keeps its styles and script apart from the notebook's."""
        style = f"width:100%;height:{self.height}px;border:0"
        page, allowed = escape(self.html), "allow-scripts allow-downloads"
        return f'<iframe sandbox="{allowed}" style="{style}" srcdoc="{page}"></iframe>'


def _converted(svg: str, suffix: str) -> bytes:
    try:
        import vl_convert
    except ImportError:
        raise InputError(
            f"Saving a chart as {suffix} needs the extra 'figures'. In your clone of allsorts, "
            'run: pip install ".[figures]". Or save it as .svg, which needs nothing.'
        ) from None
    return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else vl_convert.svg_to_png(svg, ppi=_PPI)


def drawer_of(view: View, what: str | int) -> Callable[[], Drawing]:
    """What draws a chart, given its name, or a cluster's card, given its number."""
    summary = view.summary
    if not isinstance(what, str):
        if what not in view.names:
            raise InputError(f"There is no cluster {what!r}. Choose from {list(view.names)}.")
        return lambda: figures.card(view.card(list(view.names).index(what)), summary)
    if what not in _CHARTS:
        raise unknown("plot", what, _CHARTS)
    if what == "tree" and "tree" not in summary["evidence"]["method"]:
        raise _lacking("the tree", "Only the method 'functional' makes one.")
    if what == "outcomes" and not (summary["outcomes"] or summary["survival"]):
        raise _lacking("outcomes", "Give `outcomes` or `survival`.")
    return lambda: _CHARTS[what](view)


def _lacking(what: str, why: str) -> InputError:
    return InputError(f"There is no chart of {what}. {why}")


def _counts(view: View) -> Drawing:
    if not (counts := view.counts) or not counts["scores"]:
        raise _lacking("counts", "The number was given, or the method kept no scores for others.")
    return figures.counts(counts["scores"], counts["criteria"][0], counts["chosen"])


def _flows(view: View) -> Drawing:
    clusters, groupings = view.summary["clusters"], view.groupings["each"].values()
    charts = grid(
        (figures.flow(clusters, each) for each in groupings if "shares" in each), 2, 40, 0
    )
    if not charts.height:
        raise _lacking("flows", "They join the counts in `levels`, and this run kept no other.")
    note = paragraph("Letters are the clusters at the other count. Flows are approximate.", WIDTH)
    return column(charts, cluster_legend(clusters[:MOST_DRAWN], charts.width), note)


def _profile(view: View) -> Drawing:
    return figures.profile_table(view.profile, view.summary["clusters"][:MOST_DRAWN])


def _influence(view: View) -> Drawing:
    return grid((figures.influence(*each) for each in view.influence.items()), 2, 40, 0)


def _distances(view: View) -> Drawing:
    heat, noun = view.heat, Noun(*view.summary["noun"])
    maps = [figures.heat_map(p, heat["strips"]) for p in heat["panels"] if p["depths"] is not None]
    if not maps:
        raise _lacking("distances", f"There are too few {noun.many} to show.")
    charts, shown = grid(maps, 3, 28, 0), dict(heat["strips"])
    clusters = [each for each in view.summary["clusters"] if each["cluster"] in shown]
    legend = cluster_legend(clusters[:MOST_DRAWN], charts.width)
    return titled(f"How alike the {noun.many} are", charts, legend, note=heat["basis"])


def _survival(view: View) -> Drawing:
    if not view.summary["survival"]:
        raise _lacking("survival", "Give `survival`, a column of times and one of events.")
    if not (chart := figures.survival(view.summary, is_wide=True)):
        raise _lacking("survival", "No cluster has enough known times for a curve.")
    return chart


def _outcomes(view: View) -> Drawing:
    summary = view.summary
    each = [chart for name in summary["outcomes"] for chart in figures.estimates(summary, name)]
    if not each:
        if summary["survival"]:
            return _survival(view)
        raise _lacking("outcomes", "None has a mean or a share with an interval.")
    charts = grid(each[:_MOST_ESTIMATES], 2, 40, 20)
    note = f"The first {_MOST_ESTIMATES} of {len(each)} charts." if each[_MOST_ESTIMATES:] else ""
    legend = cluster_legend(summary["clusters"][:MOST_DRAWN], charts.width)
    return column(charts, legend, paragraph(note, WIDTH))


def _states(view: View) -> Drawing:
    clusters = view.summary["clusters"][:MOST_DRAWN]
    fields = range(len(clusters[0]["states"]))
    charts = column(*(figures.states_by_cluster(clusters, at) for at in fields), gap=28)
    if not charts.height:
        raise _lacking("states", "Only a field of the kind 'sequence' has them.")
    return charts


_CHARTS: dict[str, Callable[[View], Drawing]] = {
    "map": lambda view: figures.map_of(view.summary, view.map),
    "profile": _profile,
    "counts": _counts,
    "flows": _flows,
    "stability": lambda view: figures.stability(view.summary),
    "influence": _influence,
    "distances": _distances,
    "tree": lambda view: figures.tree(view.summary),
    "outcomes": _outcomes,
    "survival": _survival,
    "states": _states,
}
