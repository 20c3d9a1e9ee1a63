"""Shipping addresses that follow one another, for tests of periods and plans."""

HOME, LAKE, HOTEL = "Ship to 4 Main Street", "Ship to 9 Lake Avenue", "Ship to the Grand Hotel"
WHERE = "Where do we ship to?"
