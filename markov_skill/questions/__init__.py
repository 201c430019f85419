"""The questions that people ask of a challenge, one a file. They know no terminal, browser or rule system."""
