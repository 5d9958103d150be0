"""A command as it was called: its groups of options, gathered, and the run that they describe."""

import inspect
import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allsorts.cli.options import Options
from allsorts.cli.terminal import working

if TYPE_CHECKING:
    from allsorts.core.spec import Spec
    from allsorts.schema.objects import Objects


@dataclass(frozen=True)
class Invocation:
    """The shared options that a command was given."""

    options: Options

    def inputs(self, *files: str | Path | None) -> list[str | Path]:
        """The files that must not be overwritten."""
        return [file for file in (*files, self.options.get("spec")) if file]

    @contextmanager
    def reading(self, files: list[str], output: Path | None = None) -> Iterator["Objects"]:
        """The objects, with threads and progress set, if a table can be written to ``output``."""
        from allsorts.io.outputs import check_targets
        from allsorts.io.table_files import format_of
        from allsorts.schema.arguments import read_with

        if output:
            format_of(output)
            check_targets([output], self.inputs(*files))
        spec = self.spec()
        with working(spec.jobs):
            objects = read_with(files, {}, spec)
            check_targets([output] if output else [], self.inputs(*objects.files()))
            yield objects

    def spec(self, **more: Any) -> "Spec":
        """The options, and any more, laid over those of the spec file."""
        from allsorts.schema.options import as_spec, overlaid

        options = self.options | more
        spec = as_spec(options.pop("spec", None))
        method = options.get("method") or spec.method
        if method in (settings := dict(options.get("settings", {}))):  # as in kmeans.n_init
            own = settings.pop(method) | (options["method_settings"] or {})
            options |= {"settings": settings, "method_settings": own}
        return overlaid(spec, options)


def _jobs_in(spec_file: str | None) -> object:
    """A glance ahead, since reading the file properly imports polars. That reports its faults."""
    try:
        is_file = spec_file and Path(spec_file).is_file()
        return is_file and tomllib.loads(Path(str(spec_file)).read_text("utf-8-sig")).get("jobs")
    except (OSError, ValueError, RecursionError):
        return None


def _limit_native_threads(jobs: object) -> None:
    """These libraries size their pools from the environment, when they are imported."""
    if type(jobs) is int and 0 < jobs < (os.cpu_count() or 1):
        for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS"):
            os.environ[name] = str(jobs)


def taking(*groups: Callable[..., Options]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add groups of options to a command, whose first parameter is then an `Invocation`."""
    parameters = {group: inspect.signature(group).parameters for group in groups}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_run(**given: Any) -> None:
            options: Options = {}
            for group, names in parameters.items():
                options |= group(**{name: given.pop(name) for name in names if name in given})
            _limit_native_threads(options.get("jobs") or _jobs_in(options.get("spec")))
            command(Invocation(options), **given)

        own = list(inspect.signature(command).parameters.values())[1:]
        every = [*own, *(one for names in parameters.values() for one in names.values())]
        signature = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in every])
        with_run.__signature__ = signature  # type: ignore[attr-defined]
        with_run.__annotations__ = {one.name: one.annotation for one in every}
        return with_run

    return decorate
