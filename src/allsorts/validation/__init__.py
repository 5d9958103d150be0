"""Whether to believe a clustering: outliers, scores, stability and the verdict."""
