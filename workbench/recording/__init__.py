"""Recording sessions: prompts, the microphone, checks and takes."""
