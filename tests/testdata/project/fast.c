long variant(void) { return 20000; }
