"""Shell commands, globs and regexes."""
