"""`python -m markov_skill` is the command line."""

from markov_skill.cli import main

if __name__ == "__main__":
    main(prog_name="markov-skill")
