"""From cells and vectors to a topic for each row. Arrays only."""
