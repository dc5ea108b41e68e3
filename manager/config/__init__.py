"""Server definitions, from the files of the clients that own them."""
