"""Work that all visitors share: the queue, its cache, and how a page waits for it."""
