"""The text viewer and the JSON viewer. Both lay out only what is on screen."""
