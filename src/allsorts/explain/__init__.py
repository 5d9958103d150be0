"""Who is in each cluster, what sets it apart, and why one object is where it is."""
