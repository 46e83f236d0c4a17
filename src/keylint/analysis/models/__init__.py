"""Tables of facts about libraries, and of the words that programmers use."""
