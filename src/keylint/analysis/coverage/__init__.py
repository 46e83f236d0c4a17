"""What a site's key covers, what it leaves out, and what invalidates its entries."""
