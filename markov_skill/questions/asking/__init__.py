"""What every question is built from: the challenge that it is asked about, and the declaration of its options."""
