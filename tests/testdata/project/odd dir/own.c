long own(void) { return OWN; }
