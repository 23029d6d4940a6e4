"""What the tests share: scratch repositories, small agents, and real servers."""
