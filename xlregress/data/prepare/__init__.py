"""From a table and a Spec to the rows and columns that the model uses."""
