"""Files as their authors see them, notebooks included, and the Python source in each."""
