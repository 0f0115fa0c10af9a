"""The change_signature tool."""
