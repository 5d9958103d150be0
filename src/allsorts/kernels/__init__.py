"""The numeric loops: serial, free of the GIL, and blind to what the data means."""
