"""The screens for trying recall and extraction out."""
