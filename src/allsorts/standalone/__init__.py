"""Plain distance matrices for use anywhere, on the kernels that the clustering runs on."""
