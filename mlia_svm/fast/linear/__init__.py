"""Linear machines: dual coordinate descent, Pegasos, and when to stop."""
