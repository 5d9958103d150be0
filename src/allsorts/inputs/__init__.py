"""From what a user passes to objects: whole (`arguments`), or a partition at a time (`dataset`)."""
