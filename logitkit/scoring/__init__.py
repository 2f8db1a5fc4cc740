"""What follows from outcomes and probabilities alone, whichever model gave them."""
