"""One module a command: `arguments` declares its flags and `run` carries it out."""
