"""``allsorts inspect``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from allsorts.cli.invocation import Invocation, taking
from allsorts.cli.options import Files, comparing, opening, option
from allsorts.cli.terminal import say, show_notes, warn, working, write
from allsorts.core.errors import InputError, count_of
from allsorts.core.notes import LeftOut
from allsorts.core.printable import aligned

if TYPE_CHECKING:
    from allsorts.schema.objects import Objects


@taking(comparing, opening)
def inspect(
    run: Invocation,
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    write_spec: Annotated[
        Path | None, option("--write-spec", "FILE.toml", "Write the guesses as a file to edit.")
    ] = None,
    write_table: Annotated[
        Path | None,
        option("--write-table", "FILE", "Write a row for each object, with the measures of logs."),
    ] = None,
    model: Annotated[
        str | None, option("--model", "MODEL", "Read the files as this saved model does.")
    ] = None,
) -> None:
    """Show how each column and file would be read, and why."""
    from allsorts.io.table_files import TableFile
    from allsorts.schema.arguments import read_with
    from allsorts.schema.spec_file import spec_text

    if model:
        objects = _read_by(model, run, files, write_spec)
    else:
        spec = run.spec()
        with working(spec.jobs):
            objects = read_with(files, {}, spec)
    found, inputs = _findings(objects), run.inputs(model, *objects.files())
    written: dict[Path, Any] = {write_spec: spec_text(objects).encode()} if write_spec else {}
    if write_table:
        written[write_table] = TableFile.of(objects.to_frame(), write_table)
    if written:
        write(written, inputs)
    say(json.dumps(found, indent=2) if as_json else _text(found))
    show_notes(note for note in objects.notes if not as_json and not isinstance(note, LeftOut))
    if write_spec:
        warn(f"Wrote {write_spec}. Edit it, then pass it with --spec.")
    if write_table:
        warn(f"Wrote {write_table}: {count_of(len(objects), 'object')}.")


def _read_by(model: str, run: Invocation, files: list[str], write_spec: Path | None) -> "Objects":
    """The objects as a model reads them, which leaves nothing for other options to settle."""
    from allsorts.fitted_model import Model

    options = {name: run.options[name] for name in opening()}
    if write_spec or any(value for name, value in run.options.items() if name not in options):
        raise InputError(
            "With --model, the model says how each column is read. Give only the options that "
            "`allsorts assign` takes, such as --as-of."
        )
    with working(options.pop("jobs")):
        return Model.load(model).read(*files, **options)


def _findings(objects: "Objects") -> dict[str, Any]:
    fields = {
        name: {
            "kind": field.kind,
            "reason": field.reason,
            "gaps": int((~field.values.present).sum()),
            "is_outcome": name in objects.outcomes,
            "is_adjusted_for": name in objects.confounders,
        }
        for name, field in {**objects.fields, **objects.outcomes, **objects.confounders}.items()
    }
    return {
        "n_objects": len(objects),
        "id": objects.spec.id or objects.sheets[0].key,
        "kinds": objects.kinds,
        "logs": {name: guess._asdict() for name, guess in objects.logs.items()},
        "fields": fields,
        "case_weight": objects.spec.case_weight,
        "left_out": dict(objects.left_out),
        "notes": objects.notes,
    }


def _text(found: dict[str, Any]) -> str:
    rows = [["name", "kind", "gaps", "why"]]
    rows += [[name, log["kind"], "", log["reason"]] for name, log in found["logs"].items()]
    for name, field in found["fields"].items():
        kind = f"{field['kind']} (outcome)" if field["is_outcome"] else field["kind"]
        kind += " (adjusted for)" if field["is_adjusted_for"] else ""
        rows.append([name, kind, f"{field['gaps']:,}", field["reason"]])
    if found["case_weight"]:
        rows.append([found["case_weight"], "case weight", "", "given"])
    rows += [[name, "left out", "", why] for name, why in found["left_out"].items()]
    ids = f"with ids in {found['id']!r}" if found["id"] else "numbered by row"
    return "\n".join([f"{count_of(found['n_objects'], 'object')}, {ids}.", "", *aligned(rows)])
