"""Model files: a declared schema as JSON and plain arrays in a zip, and older formats.

The members of a file of version 2:

- ``model.json``: ``format`` ("allsorts model"), ``version`` and ``written_by`` (the release).
- ``stages.json``: every constant that placing reads, under the schema in
  ``tests/models/version-2/schema.json``.
- ``arrays.bin``: the arrays' booleans, integers and floats.
- ``checksum.txt``: in hexadecimal, the SHA-256 of the other members' SHA-256 digests, joined in
  order of name.

The values in ``stages.json``:

- ``{"type": NAME, ...}``: a parser, scaling, axes or assigner.
- ``{"kind": NAME, "state": {...}}``: a fitted kind.
- ``{"parts": [...], "batches": [...]}``: reference objects.
- ``{"$array": [dtype, order, offset, *shape]}``: an array in ``arrays.bin``.
- ``{"$sparse": [data, indices, indptr, shape]}``: a CSR array.
- ``{"$float": "inf"}``: a number that is not finite.

Any other key that starts with ``$`` gets a second one.

A file of a released version must open in every later release. A change to a stored field fails a
test until `record.VERSION` is raised and a migration such as `format1` is added. While a version is
unreleased, ``python tests/model_fixture.py`` records its schema again. On release, ``--release``
and ``tests/varied_fixture.py`` freeze models, which the tests hold to their answers.
"""
