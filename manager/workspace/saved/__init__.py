"""Named calls, each with the result that it should give."""
