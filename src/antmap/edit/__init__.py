"""Changes to an atlas. Each takes a state and returns a new one."""
