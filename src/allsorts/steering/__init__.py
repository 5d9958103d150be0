"""Steering: groups that follow the user's examples, and other groupings than the first.

Both put the default's ensemble and assigner to work under other feature weights. Their modules
are only loaded when they are asked for.
"""

from typing import TYPE_CHECKING

from allsorts.core.errors import InputError
from allsorts.core.settings import Count, Natural, checked_value
from allsorts.core.spec import Spec
from allsorts.methods import Fit
from allsorts.model.edits import as_specified
from allsorts.model.fitting import Clustering, by_method, counts_of, finished
from allsorts.model.groundwork import Groundwork

if TYPE_CHECKING:
    from allsorts.steering.alternatives import Survey


def check_steering(spec: Spec) -> None:
    """Refuse what is wrong whatever the data, before any is read."""
    _alternative_of(spec)
    if spec.examples and (spec.method != "auto" or spec.method_settings):
        raise InputError(
            f"Examples steer the default method, which has no settings; got {spec.method!r} with "
            f"{dict(spec.method_settings) or 'none'}. Leave out the method, or the examples."
        )


def steered(groundwork: Groundwork) -> Fit:
    """What the spec asks for: its method's fit or its examples', or else an alternative to that."""
    spec = groundwork.objects.spec
    if spec.examples:
        from allsorts.steering.examples import ExampleSearch

        first = ExampleSearch(groundwork).fit(counts_of(spec.n_clusters))
    elif groundwork.objects.logs or any(
        field.kind_class.comes_in_steps for field in groundwork.objects.fields.values()
    ):
        from allsorts.steering.segments import segmented

        first = segmented(groundwork, by_method(groundwork))
    else:
        first = by_method(groundwork)
    number, count = _alternative_of(spec)
    if not number:
        return first
    survey = _survey(groundwork.weighted(first.feature_weights), first)
    if number > len(survey.alternatives):
        found = "only one" if len(survey.alternatives) == 1 else len(survey.alternatives) or "none"
        raise InputError(
            f"There is no alternative {number}: of other groupings, {found} came out here. "
            f"{survey.overview} Choose among these, or give examples of the groups that you mean."
        )
    return survey.alternatives[number - 1].at(count)


def alternatives_to(fitted: Clustering) -> list[Clustering]:
    """Each as a run with its number gives it. Merges, splits and names were for other clusters."""
    from allsorts.model.edits.assigner import EditedAssigner
    from allsorts.steering.alternatives import Alternative

    search, assigner = fitted.learned.search, fitted.stages.assigner
    if isinstance(search, Alternative):
        others = [each for each in search.survey.alternatives if each is not search]
    else:
        unedited = assigner.assigner if isinstance(assigner, EditedAssigner) else assigner
        others = _survey(fitted.groundwork, Fit(unedited)).alternatives
    found = []
    for each in others:
        groundwork = fitted.groundwork.respecified(alternative=each.number, edits=(), names={})
        found.append(as_specified(finished(groundwork, each.at(), fitted.earlier)))
    return found


def _survey(groundwork: Groundwork, first: Fit) -> "Survey":
    from allsorts.steering.alternatives import Survey

    return Survey(groundwork, first.assigner, counts_of(groundwork.objects.spec.n_clusters))


def _alternative_of(spec: Spec) -> tuple[int, int | None]:
    """Its number, or 0 for the first grouping, and any count of its own."""
    if isinstance(spec.alternative, tuple | list):
        number, count = checked_value(spec.alternative, tuple[Count, Count], "alternative")
        return number, counts_of(count).most
    return checked_value(spec.alternative or 0, Natural, "alternative"), None
