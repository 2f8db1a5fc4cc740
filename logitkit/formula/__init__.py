"""From the text of a formula to a checked design matrix."""
