"""The parts of scaling_study.py."""
