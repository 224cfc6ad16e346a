//! What the web page asks beyond the commands: lanes, pages of events, and trees cut to what can be seen.
