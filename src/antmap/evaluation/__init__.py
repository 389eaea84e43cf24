"""Topics measured against labels. No label ever reaches the clustering."""
