"""Files, folders and frames as sheets of cells, whole or in pieces; and safe writing."""
