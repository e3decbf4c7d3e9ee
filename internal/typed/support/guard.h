/* What the entry points of compiled Python share. They do without Python.h, to compile at once. */

#define EB_EXPORT __attribute__((visibility("default")))

/* A file that went into the binary, named from the folder that holds the top package. */
typedef struct {
    const char *path;
    unsigned long long fingerprint;
} eb_source;

/* Returns init(), unless one of the sources has changed. The binary lies depth folders down. */
void *eb_guard(const eb_source *sources, int depth, void *(*init)(void));

/* Calls a function of loader.py with one or two objects. */
void *eb_call_loader(const char *function, void *first, void *second);

/* Fills an empty module from the .py beside its binary. */
int eb_run_source(void *module);
