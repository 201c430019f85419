"""The second opinion: the same rules with real dice and no chain. It shares nothing with the engine or the solver."""
