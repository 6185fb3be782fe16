"""What the engines take, and the choice of one."""
