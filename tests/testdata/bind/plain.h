/* C: numbers, text, buffers, structs, handles and callbacks. */
#ifndef PLAIN_H
#define PLAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define ANSWER (6 * 7)
#define RATIO 0.5
#define GREETING "hello" ", world"
#define MAGIC "\x89PNG"
#define BIG 0xffffffffffffffffULL
#define TWICE(x) ((x) * 2)

typedef enum {
    RED = 1,
#if ANSWER > 0
    GREEN = 2,
#endif
    None = 4
} colour;
enum { LIMIT = 10 };

extern int verbosity, value;
extern const double golden;

/** Add two numbers: "quoted", back\slash, ??/ and 100%. */
EXPORT int add(int a, int b) __attribute__((const));
static inline int8_t i8(int8_t x) { return x; }
static inline uint8_t u8(uint8_t x) { return x; }
static inline int16_t i16(int16_t x) { return x; }
static inline uint16_t u16(uint16_t x) { return x; }
static inline int32_t i32(int32_t x) { return x; }
static inline uint32_t u32(uint32_t x) { return x; }
static inline int64_t i64(int64_t x) { return x; }
static inline uint64_t u64(uint64_t x) { return x; }
static inline __int128 i128(__int128 x) { return x; }
static inline float f32(float x) { return x; }
static inline double f64(double x) { return x; }
static inline bool negate(bool x) { return !x; }
static inline char next_char(char c) { return (char)(c + 1); }
static inline double _Complex twice(double _Complex z) { return 2 * z; }
static inline colour mix(colour a, colour b) { return (colour)(a | b); }
static inline int lambda(int from, int in) { return from - in; }
static inline int delete(int new) { return new; }
struct version { int major; unsigned : 2; };
static inline struct version version(void) { return (struct version){1}; }
int unnamed(int, int);
int get_verbosity(void);
double y1(double x);
int declared_only(int x);
int variadic(const char *format, ...);
int unclear(int *values);

#define renamed renamed_v2
int renamed(void);

size_t measure(const char *text);
/// @extbuild nullable = ["text"]
const char *or_null(const char *text);
const char *not_utf8(void);
/// @extbuild returns = "bytes"
const char *raw_text(void);
/// @extbuild free = "release_text"
char *repeat(const char *text, int times);
/// @extbuild skip = true
void release_text(char *text);
int live_texts(void);

double total(const double *values, size_t n);
int64_t total64(const int64_t *values, size_t count);
void scale(double *values, size_t len, double factor);
unsigned checksum(const void *data, uint8_t size);
int count_char(const char *text, size_t length, char wanted);
void copy_bytes(uint8_t *dst, size_t dstSize, const uint8_t *src, size_t srcSize);
double norm3(const double v[3]);
static inline double corner(int n, double m[n][n], double wide[1][3]) { return m[n - 1][n - 1] + wide[0][2]; }
/// @extbuild buffers = {}
static inline int first_times(const char *text, int n) { return text[0] * n; }
/// @extbuild buffers = { a = "n", b = "n" }
double dot(const double *a, const double *b, size_t n);
double ambiguous(const double *a, const double *b, size_t n);
/// @extbuild buffers = { m = ["rows", "cols"], out = ["cols", "rows"] }
/// @extbuild out = ["out"]
void transpose(const double *m, double *out, int rows, int cols);
/// @extbuild out = ["quotient", "remainder"]
/// @extbuild fails-if = "result < 0"
/// @extbuild raises = "ZeroDivisionError"
int divide(int a, int b, int *quotient, int *remainder);
/// @extbuild out = ["dest"]
/// @extbuild buffers = { dest = "written", src = "len" }
/// @extbuild capacity = { dest = "2 * len + 8" }
void hex(char *dest, size_t *written, const uint8_t *src, size_t len);
/// @extbuild out = ["buf"]
/// @extbuild length = "result"
/// @extbuild fails-if = "result < 0"
/// @extbuild returns = "str"
int fill(char *buf, int size, int claimed);
/// @extbuild capacity = { out = 4 }
void four(uint8_t *out);
/// @extbuild length = "n"
/// @extbuild free = "free"
int *squares(int n);
/// @extbuild fails-if = "result"
/// @extbuild raises = "OSError"
int fail_with(int code);
/// @extbuild fixed = { factor = "ANSWER + x" }
int times(int x, int factor);
/// @extbuild buffers = { words = "words_count" }
size_t longest(const char *const *words, size_t words_count);

/// A place.
typedef struct point_s { double x, y; } point;
typedef struct {
    point corner;
    char name[8];
    int grid[2][2];
    unsigned level : 3;
    colour tint;
} shape;
typedef struct { const char *label; point *at; } marker;
point midpoint(point a, const point *b);
void shift(point *p, double by);
double sum_x(const point *points, size_t points_len);
void flip_all(point *points, size_t npoints);

typedef struct counter counter;
/// @extbuild owned = ["result"]
counter *counter_new(int start);
/// @extbuild out = ["made"]
/// @extbuild owned = ["made"]
/// @extbuild fails-if = "result"
int counter_open(int start, counter **made);
int counter_next(counter *c);
void counter_free(counter *c);
int counter_finish(counter *c);
int live_counters(void);
/// @extbuild keeps = ["watcher"]
void counter_watch(counter *c, void (*watcher)(void *, int), void *context);
/// The same, but nothing says that the callback is stored.
void counter_watch_briefly(counter *c, void (*watcher)(void *, int), void *context);

int fold(int n, int (*step)(int sum, int i, void *context), void *context);
/// @extbuild buffers = { "sink.arg2" = "arg3" }
void emit(void (*sink)(void *, const char *, size_t), void *context);
/// @extbuild release-gil = true
int on_thread(int (*work)(void *), void *context);

#endif
