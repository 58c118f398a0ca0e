"""Files in and out, as plain arrays, and the choice of data and labels among them."""
