"""The panels and dialogs around the editor."""
