"""Tools that prepare data: discretize, impute, embed, sample and rank."""
