#define CORE 10
long core(void);
