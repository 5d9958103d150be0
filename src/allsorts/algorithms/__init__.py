"""What the methods share: EM, graphs, consensus, scores, gaps and distinct objects."""
