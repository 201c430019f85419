"""Optimal play: the rules as a Markov decision process, and the policy that wins most often.

planner, planning   what a method can be asked, and the one place that picks among the three:
factored/           the usual method, whose head states the mathematics; its answers are fractions
pools/              for hit points and the like, where a damage roll is a product with a matrix; narrow intervals
relaxed             past the `budget`, a range from typical play up to a ceiling
objectives          how ties are broken
strategy            the policy as a function that the simulator can follow
"""
