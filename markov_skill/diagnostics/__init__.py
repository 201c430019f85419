"""What the rules do, found by running them on single states: their DCs, their obstacles, their traps."""
