"""New data for a fitted model: reading it as in the fit, and noticing how it differs."""
