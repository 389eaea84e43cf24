"""Sources to a corpus, in three steps: map (`digest`), merge (`gather`) and finish (`corpus`)."""
