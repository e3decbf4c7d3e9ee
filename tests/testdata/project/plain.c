long variant(void) { return 10000; }
