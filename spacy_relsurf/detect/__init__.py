"""From evidence to relations: the paper's equations and the joint decoder."""
