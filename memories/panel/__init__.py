"""The panel in which an owner sees, corrects and deletes what is remembered about them."""
