"""What the readers of evaluation harnesses share: item descriptions, benchmark rules and headline figures."""
