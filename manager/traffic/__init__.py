"""Every line that passes, recorded and read back."""
