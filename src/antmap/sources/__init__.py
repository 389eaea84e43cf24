"""One module a container. Each gives raw documents, skips and counts of what is no page."""
