"""Gets each file's result: from the result cache, in this process or in workers."""
