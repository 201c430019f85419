"""Rules in, a chain or a decision process in flat arrays out. It knows no game."""
