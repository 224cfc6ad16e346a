"""How to weigh the events of tests/programs/Payments.java."""

AMOUNTS = ("--event", "test.Payment", "--weight", "amount")
