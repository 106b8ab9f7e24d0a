"""Tables of any layout, from text files, workbooks and DataFrames."""
