DEFECT = "This is a fault in the plugin"
"""What the plugin prints on working round a mistake in its own code. It fails any test."""
