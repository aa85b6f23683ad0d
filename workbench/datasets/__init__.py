"""What may be trained on and scored: utterances, their speakers, duplicates and splits."""
