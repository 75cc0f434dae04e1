"""What the sound gives: speech, who spoke, and the offsets between recordings."""
