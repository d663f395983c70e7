"""A few huge features among many small ones, such as a timestamp beside words."""
