"""Transcripts as people have them: typed text, Word and RTF documents, subtitles, CHAT and spreadsheets."""
