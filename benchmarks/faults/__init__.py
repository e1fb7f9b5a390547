"""The service under faults: `rig` breaks it, `clients` use it and keep a `ledger`, and `audit` compares the two."""
