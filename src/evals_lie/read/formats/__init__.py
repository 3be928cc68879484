"""From a file of any format, or rows in Python, to a Sheet of plain records."""
