/* The operators that can go wrong. A type is its bytes, and 16 more if it is signed. */
#include "runtime.h"

static inline V mt_wrap(uint64_t value, int type) {
    int unused = 64 - 8 * (type & 15);
    return type & 16 ? (V)(value << unused) >> unused : (V)(value << unused >> unused);
}

/* Below 8 bytes, `exact` is the true result. */
static inline V mt_result(uint64_t exact, int type) {
    V result = mt_wrap(exact, type);
    if (mt_bound.checks_overflow && type & 16 && result != (V)exact) mt_fail("overflow", (V)exact, 8 * (type & 15));
    return result;
}

static inline V mt_divide(V left, V right, int type) {
    if (!right) mt_fail("division", 0, 0);
    if (!(type & 16)) return (V)((uint64_t)left / (uint64_t)right);
    return mt_result(right == -1 ? -(uint64_t)left : (uint64_t)(left / right), type);
}

static inline V mt_remainder(V left, V right, int type) {
    if (!right) mt_fail("division", 0, 0);
    if (!(type & 16)) return (V)((uint64_t)left % (uint64_t)right);
    return right == -1 ? 0 : left % right;
}

static inline V mt_shift(V value, V count, int type, int is_left) {
    if (count < 0 || count >= 8 * (type & 15)) mt_fail("shift", count, 8 * (type & 15));
    if (is_left) return mt_wrap((uint64_t)value << count, type);
    return type & 16 ? value >> count : (V)((uint64_t)value >> count);
}

static inline V mt_set(V value) {
    if (value == MT_UNSET) mt_fail("unset", 0, 0);
    return value;
}

/* The last function that has ended without its result. */
static int lacking;

static inline V mt_missing(int function) {
    lacking = function;
    return MT_UNSET;
}

static inline V mt_returned(V result) {
    if (result == MT_UNSET) mt_fail("result", lacking, 0);
    return result;
}
