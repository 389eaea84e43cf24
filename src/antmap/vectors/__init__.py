"""Term counts to unit vectors, their neighbours and their scents."""
