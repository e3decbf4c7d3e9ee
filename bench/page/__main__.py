"""Write the page again from the recorded results, as after an edit of template.md."""

from bench.page import write

write()
