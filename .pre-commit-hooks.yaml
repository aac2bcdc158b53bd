- id: writeguard
  name: writeguard
  description: Refuse a commit that changes files outside the scope in .writeguard.toml.
  entry: writeguard diff --staged
  language: python
  # pre-commit's own file list leaves out deletions.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
