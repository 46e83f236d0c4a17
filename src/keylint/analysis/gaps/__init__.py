"""What a site's key leaves out, and what can change behind its back."""
