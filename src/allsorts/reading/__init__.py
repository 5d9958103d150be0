"""From files, folders and frames to objects.

`load_sheets` turns each input into a rectangle of cells. `gather` finds the ids, guesses the kinds,
parses the cells and joins the sheets.
"""

from allsorts.io.sources import load_sheets
from allsorts.reading.gathering import gather
from allsorts.reading.spec_file import read_spec, spec_text

__all__ = ["gather", "load_sheets", "read_spec", "spec_text"]
