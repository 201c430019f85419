"""A chance or a total as a formula in the chances of the checks."""
