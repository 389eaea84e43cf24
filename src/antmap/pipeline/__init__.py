"""From a pile to a new atlas, stage by stage."""
