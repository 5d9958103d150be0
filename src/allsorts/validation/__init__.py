"""Whether to believe a clustering: real groups, the verdict, stability and influence."""
