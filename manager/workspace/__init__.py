"""The app's model: servers, their states and their calls."""
