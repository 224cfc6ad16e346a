//! What leaves the machine: scrubbed copies of recordings and heap dumps, and tables of events.
