"""The steps of an erasure: plan it, and then remove the rows or, under a hold, withhold them."""
