"""A factored MDP, solved by value iteration on tables that have one axis for each group of variables."""
