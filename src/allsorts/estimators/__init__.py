"""The methods as scikit-learn estimators, and the preparation tools as transformers."""
