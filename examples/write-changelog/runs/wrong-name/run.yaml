# The agent picked another name for the file.
expect:
  verdict: rejected
  completion: recoverable
  broken:
    - exists("CHANGELOG.md")
