"""What recall, the rules and extraction all need to know of Chinese and English. No I/O."""
