/* What every application sees: C's library, and what a model can ask of the verifier. */
#ifndef VERIFY_H
#define VERIFY_H

#define MOTETRACE_VERIFY 1
#define __AVR__ 1

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef int int16_t;
typedef unsigned int uint16_t;
typedef long int32_t;
typedef unsigned long uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef int intptr_t;
typedef unsigned int uintptr_t;
typedef int ptrdiff_t;
typedef unsigned int size_t;
typedef uint8_t bool;

enum { FALSE, TRUE };

#define NULL ((void *)0)
#define offsetof(type, member) ((size_t) & ((type *)0)->member)
#define __builtin_offsetof offsetof
#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-32767 - 1)
#define UINT16_MAX 65535U
#define INT32_MAX 2147483647L
#define INT32_MIN (-2147483647L - 1)
#define UINT32_MAX 4294967295UL

/* A violation, if the condition is false. */
void verify_assert(bool condition);
/* Gives up this run, if the condition is false. */
void verify_assume(bool condition);
#define verify_assert(condition) verify_assert(!!(condition))
#define verify_assume(condition) verify_assume(!!(condition))
/* Runs the tasks that are queued. */
void verify_run_tasks();
/* Each of 0 to count - 1, in a run of its own. */
uint16_t verify_choose(uint16_t count);
/* Each of the annotation's `sensor` values, or of its `random` ones. */
uint16_t verify_reading();
uint32_t verify_random();
/* Always 0, and the result says that the application has asked. */
uint32_t verify_time();
/* This node's id. */
uint16_t verify_address();

typedef struct {
  uint16_t source, destination;
  uint8_t type, length;
} verify_header_t;

/* Puts a packet on the air. */
void verify_send(uint16_t destination, uint8_t type, const void *payload, uint8_t length);
/* In a function with @receives: fetches the packet that has come. */
void verify_receive(verify_header_t *header, void *payload);
/* This payload is the radio's, and the application must leave it alone. With NULL, none is. */
void verify_reserve(const void *payload);

#define assert(condition) verify_assert(condition)

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int value, size_t size);

int memcmp(const void *one, const void *other, size_t size) {
  const uint8_t *a = one, *b = other;
  size_t i;
  for (i = 0; i < size; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

int strcmp(const char *one, const char *other) {
  while (*one && *one == *other) one++, other++;
  return (uint8_t)*one - (uint8_t)*other;
}

int strncmp(const char *one, const char *other, size_t most) {
  for (; most > 0 && *one && *one == *other; most--) one++, other++;
  return most ? (uint8_t)*one - (uint8_t)*other : 0;
}

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
int abs(int value) { return value < 0 ? -value : value; }
long labs(long value) { return value < 0 ? -value : value; }

/* Output changes nothing on the mote. */
#define dbg(...) 0
#define dbg_clear(...) 0
#define dbgerror(...) 0
#define dbgerror_clear(...) 0
#define printf(...) 0
#define printfflush() 0
#define MOTETRACE(...) 0
#define MOTETRACE_ENTER(...) 0
#define MOTETRACE_EXIT(...) 0
#define MOTETRACE_KEEP(...) 0
#define MOTETRACE_ENUM(...)

#endif
