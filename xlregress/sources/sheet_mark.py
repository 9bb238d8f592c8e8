"""How our own sheets are known again, in any format they are later saved to."""

# Cell A2 of every result sheet starts with this.
SHEET_MARK = "Made by xlregress"
