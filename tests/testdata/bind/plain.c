#include "plain.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int verbosity = 1;
const double golden = 1.618;
static _Atomic int texts, counters;

int add(int a, int b) { return a + b; }
int unnamed(int a, int b) { return 10 * a + b; }
int get_verbosity(void) { return verbosity; }
double y1(double x) { return x + 1; }
int renamed(void) { return 2; }

size_t measure(const char *text) { return strlen(text); }
const char *or_null(const char *text) { return text; }
const char *not_utf8(void) { return "\xff"; }
const char *raw_text(void) { return "\xff"; }
int live_texts(void) { return texts; }

char *repeat(const char *text, int times)
{
    char *made = calloc(strlen(text) * (size_t)times + 1, 1);
    while (times--) strcat(made, text);
    texts++;
    return made;
}

void release_text(char *text)
{
    texts--;
    free(text);
}

#define EACH(count) for (size_t i = 0; i < (size_t)(count); i++)

double total(const double *values, size_t n) { double sum = 0; EACH(n) sum += values[i]; return sum; }
int64_t total64(const int64_t *values, size_t count) { int64_t sum = 0; EACH(count) sum += values[i]; return sum; }
void scale(double *values, size_t len, double factor) { EACH(len) values[i] *= factor; }
unsigned checksum(const void *data, uint8_t size) { unsigned sum = 0; EACH(size) sum += ((const uint8_t *)data)[i]; return sum; }
int count_char(const char *text, size_t length, char wanted) { int n = 0; EACH(length) n += text[i] == wanted; return n; }
void copy_bytes(uint8_t *dst, size_t dstSize, const uint8_t *src, size_t srcSize) { EACH(dstSize < srcSize ? dstSize : srcSize) dst[i] = src[i]; }
double norm3(const double v[3]) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }
double dot(const double *a, const double *b, size_t n) { double sum = 0; EACH(n) sum += a[i] * b[i]; return sum; }
void transpose(const double *m, double *out, int rows, int cols) { EACH(rows * cols) out[i % cols * rows + i / cols] = m[i]; }
void hex(char *dest, size_t *written, const uint8_t *src, size_t len) { EACH(len) sprintf(dest + 2 * i, "%02x", src[i]); *written = 2 * len; }
int fill(char *buf, int size, int claimed) { EACH(size) buf[i] = 'x'; return claimed; }
void four(uint8_t *out) { EACH(4) out[i] = 4; }
int *squares(int n) { int *made = malloc(sizeof(int) * n + 1); EACH(n) made[i] = (int)(i * i); return made; }
int fail_with(int code) { errno = code; return code ? -1 : 0; }
int times(int x, int factor) { return x * factor; }
size_t longest(const char *const *words, size_t words_count) { size_t most = 0; EACH(words_count) most = strlen(words[i]) > most ? strlen(words[i]) : most; return most; }

int divide(int a, int b, int *quotient, int *remainder)
{
    if (!b) return -7;
    *quotient = a / b;
    *remainder = a % b;
    return 0;
}

point midpoint(point a, const point *b) { return (point){(a.x + b->x) / 2, (a.y + b->y) / 2}; }
void shift(point *p, double by) { p->x += by; }
double sum_x(const point *points, size_t points_len) { double sum = 0; EACH(points_len) sum += points[i].x; return sum; }
void flip_all(point *points, size_t npoints) { EACH(npoints) points[i] = (point){points[i].y, points[i].x}; }

struct counter {
    int value;
    void (*watcher)(void *, int);
    void *context;
};

counter *counter_new(int start)
{
    counter *c = calloc(1, sizeof *c);
    c->value = start;
    counters++;
    return c;
}

int counter_open(int start, counter **made) { *made = counter_new(start); return start < 0; }
int counter_next(counter *c) { if (c->watcher) c->watcher(c->context, c->value); return c->value++; }
void counter_free(counter *c) { counters--; free(c); }
int counter_finish(counter *c) { int value = c->value; counter_free(c); return value; }
int live_counters(void) { return counters; }
void counter_watch(counter *c, void (*watcher)(void *, int), void *context) { c->watcher = watcher; c->context = context; }
void counter_watch_briefly(counter *c, void (*watcher)(void *, int), void *context) { counter_watch(c, watcher, context); }

int fold(int n, int (*step)(int sum, int i, void *context), void *context) { int sum = 0; EACH(n) sum = step(sum, (int)i, context); return sum; }
void emit(void (*sink)(void *, const char *, size_t), void *context) { sink(context, "a\0bc", 3); }

struct task { int (*work)(void *); void *context; int result; };

static void *run_task(void *argument)
{
    struct task *task = argument;
    task->result = task->work(task->context) + task->work(task->context);
    return NULL;
}

int on_thread(int (*work)(void *), void *context)
{
    struct task task = {work, context, 0};
    pthread_t thread;
    pthread_create(&thread, NULL, run_task, &task);
    pthread_join(thread, NULL);
    return task.result;
}
int value;
