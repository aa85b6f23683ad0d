"""Networks and decoders that know nothing of phonetics."""
