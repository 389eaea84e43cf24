"""Files and tables that are drawn from a result."""
