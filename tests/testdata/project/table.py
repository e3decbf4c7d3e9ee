from pathlib import Path

Path("made/table.h").write_text(f"#define TABLE {Path('table.txt').read_text()}")
Path("made/table.c").write_text('#include "table.h"\nlong table(void) { return TABLE; }\n')
