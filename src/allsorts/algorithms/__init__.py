"""What the methods share: EM, graphs, consensus, scores and distinct objects."""
