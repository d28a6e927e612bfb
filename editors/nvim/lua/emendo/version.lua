--- The server compares this with its own.
return '0.1.0'
