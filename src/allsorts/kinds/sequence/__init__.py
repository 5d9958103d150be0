"""States in order: careers, courses of illness, clicks."""
