"""What runs inside a debugged program. It suits any Python from 3.8 on, and imports nothing of lspan."""
