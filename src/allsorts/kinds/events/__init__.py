"""Logs of things that happened: purchases, visits, diagnoses, prescriptions and notes."""
