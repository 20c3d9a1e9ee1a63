"""Makes the local reader's weights from the text in this folder. See README.md."""
