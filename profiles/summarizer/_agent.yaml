description: Sums up a conversation of the support agent, which calls it.
