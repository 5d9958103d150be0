"""Whether to believe a clustering: the null model, the verdict, stability and influence."""
