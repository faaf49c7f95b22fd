"""The dashboard. Panels turn a frame into lines of text, and one Textual widget paints the lines that changed."""
