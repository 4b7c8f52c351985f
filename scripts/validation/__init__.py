"""The long physical checks that scripts/validate.py runs."""
