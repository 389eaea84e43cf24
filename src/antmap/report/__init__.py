"""Files and tables that are drawn from an atlas."""
