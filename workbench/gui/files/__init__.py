"""Opening, saving, recovering and exporting labels, and their earlier versions."""
