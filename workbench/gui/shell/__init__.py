"""What every feature plugs into: commands, tasks, messages, preferences and the side panel."""
