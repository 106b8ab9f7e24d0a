"""What an outlook means for those who act on it: a reservoir's storage and its trigger levels."""
