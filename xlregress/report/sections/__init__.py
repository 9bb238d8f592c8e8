"""What each section of a report says. `report.outline` puts them in order."""
