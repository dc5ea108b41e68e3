"""The pane that shows a call, from Run to its outcome."""
