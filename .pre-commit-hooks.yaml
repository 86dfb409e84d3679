- id: contract-lint
  name: contract lint
  description: Find mistakes in .contract files.
  entry: contractlang lint
  language: python
  files: \.contract$
  # One process reports a fault in a shared policy once.
  require_serial: true

- id: contract-fmt
  name: contract fmt
  description: Give .contract files the standard layout.
  entry: contractlang fmt
  language: python
  files: \.contract$
  require_serial: true
