"""What is fitted on a pile, and then labels any page without looking at another."""
