/* What registrations and safe points expand to. Not for users.
 *
 * In motetrace.S, the part on steering explains a control's entry. */
#ifndef MOTETRACE_STEERING_H
#define MOTETRACE_STEERING_H

#include "motetrace_site.h"

/* Describes a control, and has the linker keep that for as long as it keeps this function. */
#define MOTETRACE__CONTROL(first_byte, name, types, plain_types, address)   \
    ".set .Lhash, 0\n" MOTETRACE__HASH(name plain_types)                    \
    ".pushsection .trampolines.motetrace,\"a\",@progbits\n"                 \
    "7: .byte " first_byte ", .Lhash & 255, .Lhash >> 8, 0\n"               \
    ".short " address "\n"                                                  \
    ".section motetrace_long,\"\",@progbits\n"                              \
    "6: .reloc ., R_AVR_NONE, 7b\n"                                         \
    ".reloc ., R_AVR_NONE, 8f\n"                                            \
    ".byte " MOTETRACE__STARTED ", 0\n"                                     \
    ".section .motetrace,\"\",@progbits\n"                                  \
    "8: .short 0x0701, 9f - 8b - 4, 6b + 0xF000\n"                          \
    ".byte " first_byte ", .Lhash & 255, .Lhash >> 8, 0\n"                  \
    ".short " address "\n"                                                  \
    ".asciz \"" name "\", \"" types "\"\n"                                  \
    "9: .popsection\n"                                                      \
    ".reloc ., R_AVR_NONE, 6b\n"

/* A group or a safe point has one byte of RAM, however many files name it. */
#define MOTETRACE__SHARED_CONTROL(first_byte, name, types, symbol) \
    ".ifndef .L" symbol "\n"                                       \
    ".set .L" symbol ", 1\n"                                       \
    ".comm " symbol ", 1, 1\n" MOTETRACE__CONTROL(first_byte, name, types, "", symbol) ".endif\n"

/* f(the five parts of a type that motetrace_site.h has). */
#define MOTETRACE__OF(f, type) MOTETRACE__APPLY(f, MOTETRACE__TYPE_##type)
#define MOTETRACE__ITS_SIZE(size, ...) (size)
#define MOTETRACE__ITS_TEXT(size, type, kind, text, names) text
#define MOTETRACE__ITS_TYPE(size, type, kind, ...) MOTETRACE__STEERED_##kind(type)
#define MOTETRACE__STEERED_INTEGER(type) type
#define MOTETRACE__STEERED_WIDE(type) type
#define MOTETRACE__STEERED_FLOAT(type) type
#define MOTETRACE__STEERED_BYTES(type) steer_only_integers_bool_and_f32
#define MOTETRACE__STEERED_ENUM(type) steer_only_integers_bool_and_f32
#if defined(__cplusplus) || defined(NESC)
#define MOTETRACE__STEERED_TRUTH(type) bool
#else
#define MOTETRACE__STEERED_TRUTH(type) _Bool
#endif

#define MOTETRACE__PADDED_SIZE(type) +(MOTETRACE__OF(MOTETRACE__ITS_SIZE, type) + 1) / 2 * 2
#define MOTETRACE__LISTED_TYPE(type) MOTETRACE__OF(MOTETRACE__ITS_TEXT, type) ","
#define MOTETRACE__PLAIN_TYPE(type) "_" MOTETRACE__OF(MOTETRACE__ITS_TEXT, type)
#define MOTETRACE__C_TYPE(type) MOTETRACE__OF(MOTETRACE__ITS_TYPE, type)

/* The parameters of a function with the types that follow the head. */
#define MOTETRACE__PARAMETERS(...) \
    MOTETRACE__JOIN(MOTETRACE__PARAMETERS_, MOTETRACE__COUNT(__VA_ARGS__))(__VA_ARGS__)
#define MOTETRACE__PARAMETERS_0(head) void
#define MOTETRACE__PARAMETERS_1(head, a) MOTETRACE__C_TYPE(a)
#define MOTETRACE__PARAMETERS_2(head, a, b) MOTETRACE__C_TYPE(a), MOTETRACE__C_TYPE(b)
#define MOTETRACE__PARAMETERS_3(head, a, b, c) MOTETRACE__PARAMETERS_2(head, a, b), MOTETRACE__C_TYPE(c)
#define MOTETRACE__PARAMETERS_4(head, a, b, c, d) \
    MOTETRACE__PARAMETERS_3(head, a, b, c), MOTETRACE__C_TYPE(d)

#if defined(__cplusplus) || defined(NESC)
#define MOTETRACE__CHECK_SIGNATURE(function, ...) (void)sizeof(&function == (void (*)(__VA_ARGS__))0)
#else
#define MOTETRACE__CHECK_SIGNATURE(function, ...)                                          \
    MOTETRACE__CHECK(__builtin_types_compatible_p(__typeof__(function), void(__VA_ARGS__)), , \
                     "a handler returns void, and its parameters have the types that follow its name")
#endif

#define MOTETRACE__VARIABLE(name, type, variable)                                            \
    do {                                                                                     \
        MOTETRACE__CHECK_NAME(#name);                                                        \
        MOTETRACE__CHECK(sizeof((variable) = 0) == sizeof(MOTETRACE__C_TYPE(type)),          \
                         the_variable_has_another_size_than_its_type,                        \
                         "the variable has another size than this type; name its own type"); \
        MOTETRACE__REGISTER(0x40 + sizeof(variable), #name, MOTETRACE__LISTED_TYPE(type),    \
                            MOTETRACE__PLAIN_TYPE(type), &(variable));                       \
    } while (0)

#define MOTETRACE__HANDLER_BYTES(...) (0 MOTETRACE__EACH(MOTETRACE__PADDED_SIZE, __VA_ARGS__))
#define MOTETRACE__HANDLER(function, ...)                                                       \
    do {                                                                                        \
        MOTETRACE__CHECK(MOTETRACE__HANDLER_BYTES(__VA_ARGS__) <= 8, a_handler_may_take_8_bytes, \
                         "a handler may take 8 bytes, where a type of one byte counts as two"); \
        MOTETRACE__CHECK_SIGNATURE(function, MOTETRACE__PARAMETERS(__VA_ARGS__));               \
        MOTETRACE__REGISTER(0x80 + MOTETRACE__HANDLER_BYTES(__VA_ARGS__), MOTETRACE__TEXT(function), \
                            MOTETRACE__EACH(MOTETRACE__LISTED_TYPE, __VA_ARGS__),               \
                            MOTETRACE__EACH(MOTETRACE__PLAIN_TYPE, __VA_ARGS__), &function);    \
    } while (0)

#if MOTETRACE__STEERS

#define MOTETRACE__REGISTER(first_byte, name, types, plain_types, address)         \
    __asm__ __volatile__(MOTETRACE__CONTROL("%0", name, types, plain_types, "%1") \
                         :                                                        \
                         : "n"(first_byte), "i"(address))

#define MOTETRACE__SAFE_POINT(name)                                                                \
    do {                                                                                           \
        MOTETRACE__CHECK_NAME(name);                                                               \
        if (__motetrace_action_waits) {                                                            \
            const void *__motetrace_place;                                                         \
            __asm__ __volatile__(MOTETRACE__SHARED_CONTROL("0xC0", name, "", "__motetrace_at_" name) \
                                 "ldi %A0, lo8(__motetrace_at_" name ")\n"                         \
                                 "ldi %B0, hi8(__motetrace_at_" name ")"                           \
                                 : "=d"(__motetrace_place));                                       \
            __motetrace_obey(__motetrace_place);                                                   \
        }                                                                                          \
    } while (0)

/* Leaves a trace point whose group a command has switched off. */
#define MOTETRACE__HEED_GROUP(group) \
    MOTETRACE__SECOND(MOTETRACE__UNSWITCHED_##group, MOTETRACE__HEED_SWITCH, )(#group)
#define MOTETRACE__UNSWITCHED_none , MOTETRACE__HEED_NOTHING
#define MOTETRACE__HEED_NOTHING(name)
#define MOTETRACE__HEED_SWITCH(name)                                                                 \
    {                                                                                                \
        uint8_t __motetrace_off;                                                                     \
        __asm__ __volatile__(MOTETRACE__SHARED_CONTROL("0x51", name, "bool,", "__motetrace_off_" name) \
                             "lds %0, __motetrace_off_" name                                         \
                             : "=r"(__motetrace_off));                                               \
        if (__motetrace_off) {                                                                       \
            break;                                                                                   \
        }                                                                                            \
    }

#else

#define MOTETRACE__REGISTER(...) (void)0
#define MOTETRACE__SAFE_POINT(name) do { MOTETRACE__CHECK_NAME(name); } while (0)
#define MOTETRACE__HEED_GROUP(group)

#endif

#endif
