"""What an auditor should look at: flags on pages, and findings about links."""
