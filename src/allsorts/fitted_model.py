"""A fitted model as its users see it: it has names, places new objects, and is saved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, Self

from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.names import find_name
from allsorts.core.printable import PlainText
from allsorts.core.runner import running, scheduled
from allsorts.core.spec import Spec
from allsorts.io.frames import pandas_index
from allsorts.io.outputs import FilePath, folder_of_parts, write_whole
from allsorts.io.sources import open_inputs
from allsorts.model.baseline import DeferredBaseline
from allsorts.model.census import Census, Job
from allsorts.model.cohort import Cohort
from allsorts.model.fitting import NamedStages
from allsorts.model.names import ClusterNames
from allsorts.model.placement import Assignment
from allsorts.schema.application import apply
from allsorts.schema.arguments import Data, as_rows, as_sources
from allsorts.schema.dataset import Dataset
from allsorts.schema.naming import as_day, check_conventions
from allsorts.schema.objects import Objects
from allsorts.schema.options import RandomState, as_spec, overlaid, run_options

if TYPE_CHECKING:
    from allsorts.replication import Replication

_OPENING = "id", "sheet", "encoding", "decimal", "date_order"


@dataclass(frozen=True, repr=False, eq=False)
class Model(NamedStages):
    """All that placing an object needs, and each cluster's profile. Made by `allsorts.load`."""

    baseline: DeferredBaseline

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return self.stages.n_clusters

    @property
    def names(self) -> dict[int, str]:
        """The name of each cluster, by number."""
        return self.cluster_names.by_number

    def renamed(self, names: Mapping[int, str]) -> Self:
        """A copy in which some clusters, given by number, have new names."""
        return replace(self, cluster_names=self.cluster_names.renamed(names))

    def __repr__(self) -> str:
        fields = ", ".join(self.stages.encoder.fields)
        return f"<Model of {count_of(self.n_clusters, 'cluster')} on {fields}>"

    def assign(
        self,
        data: Data,
        *sides: Any,
        id: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: Literal[".", ","] | None = None,
        date_order: Literal["day-first", "month-first"] | None = None,
        as_of: str | date | None = None,
        n_jobs: int | None = None,
        scheduler: Any = None,
        parts: FilePath | None = None,
        **named_sides: Any,
    ) -> Assignment:
        """Put new objects in the clusters. Each gets the same answer alone as in any batch.

        Parameters
        ----------
        data : Objects, frame or path
            The table. It is read with the fitted kinds, whatever its own would be. Columns may
            come in any order, and others are passed over. One object may be a dict of its values
            or a row of a pandas frame.
        *sides, **named_sides : frames or paths
            Side inputs. Each is matched to a fitted one by its name or its columns. Objects are
            placed without a part whose input is not given.
        id, sheet, encoding, decimal, date_order : str, optional
            As for `allsorts.read`. By default, what they were in the fit.
        as_of : str or date, optional
            The day from which a log's recency is counted, and after which its lines are skipped.
            By default the fit's, so that no object's answer depends on the others.
        n_jobs : int, optional
            The number of threads. By default, every core.
        scheduler, parts : optional
            As for `allsorts.cluster`.

        Raises
        ------
        InputError
            If the table or a side input lacks a column that was fitted.
        """
        opening = Spec(
            id=id,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
            date_order=date_order,
            as_of=as_day(as_of),
        )
        sources, index, spec = self._opened(data, sides, named_sides, opening)
        given = [*sources, *named_sides.values()]
        with running(n_jobs), scheduled(scheduler), folder_of_parts(parts, given) as draft:
            inputs = open_inputs(sources, named_sides, spec, skip_empty=True)
            dataset = Dataset.of(inputs, spec, parts is not None, self.stages.schema.id)
            census = Census(dataset, Job(self.stages, spec, is_new=True, folder=draft))
            census.write_parts(self.cluster_names)
        census.move_to(parts)
        return Assignment(census, index, self.stages, self.cluster_names)

    def read(
        self, data: Data, *sides: Any, as_of: str | date | None = None, **options: Any
    ) -> Objects:
        """New objects as `assign` reads them. Their `to_frame` has the measures of any logs.

        Parameters
        ----------
        data, *sides, as_of, **options
            The inputs and how to open them, as for `assign`. They are held in memory.
        """
        given = _take_opening(options, as_of)
        sources, index, spec = self._opened(data, sides, options, given)
        sheets = [source.read() for source in open_inputs(sources, options, spec, skip_empty=True)]
        return replace(apply(self.stages.schema, sheets, spec), index=index)

    def validate(
        self,
        data: Data,
        *sides: Any,
        outcomes: str | Iterable[str] = (),
        survival: Sequence[Any] | None = None,
        case_weight: str | None = None,
        missing: float | str | Iterable[float | str] = (),
        columns: Mapping[str, str] | None = None,
        spec: Spec | FilePath | None = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        scheduler: Any = None,
        **options: Any,
    ) -> "Replication":
        """Place a second cohort, cluster it afresh, and say whether each cluster comes back.

        Parameters
        ----------
        data, *sides, n_jobs, scheduler, **options
            As for `assign`, but a fitted column may be absent.
        outcomes, survival, case_weight : optional
            This cohort's own columns, as for `allsorts.read`.
        missing : list of numbers or str
            Codes that mean a gap in those. Fitted columns keep the codes of the fit.
        columns : mapping, optional
            The header here of each fitted column that has another.
        spec : path, optional
            The first cohort's spec file. Its outcomes, survival and case weight are used where
            none are given and this cohort has their columns.
        random_state : int or generator, optional
            The seed for clustering afresh. By default 0.
        """
        from allsorts.replication import Replication

        if "outcome" in options:
            raise unknown("option", "outcome", ["outcomes"])
        opening = _take_opening(options, options.pop("as_of", None))
        sources, index, own = self._opened(data, sides, options, opening)
        aside = {"outcomes": outcomes, "survival": survival, "case_weight": case_weight}
        own = overlaid(
            own, {**aside, "missing": missing, **run_options(None, random_state, n_jobs)}
        )
        first = data.spec if isinstance(data, Objects) and data.spec.set_aside else as_spec(spec)
        baseline = self.baseline.settled
        own = replace(own, noun=first.noun or (baseline.noun if baseline else None))
        with running(n_jobs), scheduled(scheduler):
            inputs = open_inputs(sources, options, own, skip_empty=True)
            cohort = Cohort.place(self.stages, inputs, own, columns or {}, first)
        return Replication.of(cohort, index, self.cluster_names, baseline)

    def _opened(
        self, data: Data, sides: Sequence[Any], named_sides: Mapping[str, Any], given: Spec
    ) -> tuple[list[Any], Any, Spec]:
        """The inputs, any pandas index, and how to open them: as given, or else as in the fit."""
        schema = self.stages.schema
        if isinstance(data, Objects):
            if sides or named_sides:
                raise InputError("These objects are read already. Give side inputs to `read`.")
            sources, index = list[Any](data.sheets), data.index
            given = replace(
                given,
                id=given.id or self._own_id(data),
                decimal=given.decimal or data.spec.decimal,
                date_order=given.date_order or data.spec.date_order,
                as_of=given.as_of or data.spec.as_of,
            )
        else:
            rows = as_rows(data, self.stages.encoder.inputs, schema.inputs[0])
            sources = [*as_sources(rows), *sides]
            index = pandas_index(sources[0])
        check_conventions(given)
        sheet, encoding = given.sheet or schema.sheet, given.encoding or schema.encoding
        return sources, index, replace(given, sheet=sheet, encoding=encoding)

    def _own_id(self, objects: Objects) -> str | None:
        """The id that objects were read with, where the fit's is not there. It may be a guess."""
        name, fitted = objects.spec.id, self.stages.schema.id
        if fitted and find_name(fitted, objects.sheets[0].frame.columns):
            return None
        return None if name is None or find_name(name, self.stages.encoder.inputs) else name

    def sql(
        self,
        table: str,
        *,
        dialect: str = "sqlite",
        id: str | None = None,
        columns: Mapping[str, str] | None = None,
        names: bool = False,
    ) -> str:
        """One SELECT that places the rows of a table in a database, and gives the id and `cluster`.

        Its first lines say whether it is the model's own formula or a stand-in, and how well a
        stand-in agrees.

        Parameters
        ----------
        table : str
            The table or view, as in ``sales.customers``.
        dialect : str
            ``sqlite``, ``duckdb``, ``postgres``, ``athena``, ``bigquery``, ``databricks``,
            ``redshift``, ``snowflake``, ``spark`` or ``trino``.
        id : str, optional
            The id column. By default the fit's, or else rows are numbered from 0.
        columns : mapping, optional
            The table's name for each column that the fit knew by another.
        names : bool
            Whether to give each cluster's name too.

        Raises
        ------
        InputError
            If the model has a part that SQL cannot compute, such as a text.
        """
        from allsorts.model.sql import statement

        with running(None):
            named = self.names if names else None
            return PlainText(statement(self.stages, table, dialect, id, columns or {}, named))

    def to_bytes(self) -> bytes:
        """The contents of the model's file."""
        from allsorts.model.storage.archive import packed  # which imports every method

        return packed(self.stages, self.cluster_names.settled, self.baseline.settled)

    def save(self, path: FilePath) -> None:
        """Write the model to a file, which `allsorts.load` reads."""
        write_whole({path: self.to_bytes()})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a model's file."""
        from allsorts.model.storage.archive import unpacked

        stages, names, baseline = unpacked(path)
        return cls(stages, ClusterNames(stages.clusters, names), DeferredBaseline(baseline))


def _take_opening(options: dict[str, Any], as_of: str | date | None) -> Spec:
    """Take out the options on how to open inputs. What is left are named side inputs."""
    return Spec(as_of=as_day(as_of), **{name: options.pop(name, None) for name in _OPENING})
