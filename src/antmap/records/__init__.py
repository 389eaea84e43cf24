"""What an atlas holds: its pages, topics, index, texts and history."""
