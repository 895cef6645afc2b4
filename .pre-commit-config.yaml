# This project's own checks, from the checkout. Run `make check` once to create .venv.
repos:
  - repo: local
    hooks:
      - id: nixl-checks
        name: nixl-checks
        entry: .venv/bin/nixl-checks check
        language: system
        require_serial: true
