"""Runs the real window hard for a set time, and checks that nothing piles up."""
