- id: deadlock-scan
  name: deadlock-scan
  description: Finds deadlocks in Erlang, Elixir and Ada source code
  entry: deadlock-scan
  language: rust
  files: '\.(erl|escript|hrl|app\.src|exs?|ad[abcs]|gpr)$|(^|/)(rebar\.config|deadlock-scan\.toml)$'
  # A cycle can run through files that have not changed.
  pass_filenames: false
