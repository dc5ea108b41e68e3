"""What every other layer needs."""
