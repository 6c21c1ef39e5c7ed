/* What a trace point expands to. Not for users.
 *
 * In motetrace.S, the parts on the ring and on the table explain the registers and the sections. */
#ifndef MOTETRACE_SITE_H
#define MOTETRACE_SITE_H

#include "motetrace_checks.h"
#include "motetrace_inline.h"
#include "motetrace_lists.h"

#define MOTETRACE__FUNCTION static inline __attribute__((no_instrument_function))
#define MOTETRACE__INLINE MOTETRACE__FUNCTION __attribute__((always_inline))

/* Each type: its size, its type in C, how it is stored, its name in the table, and its enum.
 * The name of an array or an enum has a number in it, its key, which the preprocessor does not know. */
#define MOTETRACE__TYPE_u8 1, uint8_t, INTEGER, "u8", none
#define MOTETRACE__TYPE_u16 2, uint16_t, INTEGER, "u16", none
#define MOTETRACE__TYPE_u32 4, uint32_t, INTEGER, "u32", none
#define MOTETRACE__TYPE_u64 8, uint64_t, WIDE, "u64", none
#define MOTETRACE__TYPE_i8 1, int8_t, INTEGER, "i8", none
#define MOTETRACE__TYPE_i16 2, int16_t, INTEGER, "i16", none
#define MOTETRACE__TYPE_i32 4, int32_t, INTEGER, "i32", none
#define MOTETRACE__TYPE_i64 8, int64_t, WIDE, "i64", none
#define MOTETRACE__TYPE_bool 1, uint8_t, TRUTH, "bool", none
#define MOTETRACE__TYPE_f32 4, float, FLOAT, "f32", none
#define MOTETRACE__TYPE_bytes(size) size, void, BYTES, "[u8;", none
#define MOTETRACE__TYPE_enum(type) 1, uint8_t, ENUM, "enum#", type

/* C's own names do too. Many programs have a macro that turns u8 into one of them. */
#define MOTETRACE__TYPE_uint8_t MOTETRACE__TYPE_u8
#define MOTETRACE__TYPE_uint16_t MOTETRACE__TYPE_u16
#define MOTETRACE__TYPE_uint32_t MOTETRACE__TYPE_u32
#define MOTETRACE__TYPE_uint64_t MOTETRACE__TYPE_u64
#define MOTETRACE__TYPE_int8_t MOTETRACE__TYPE_i8
#define MOTETRACE__TYPE_int16_t MOTETRACE__TYPE_i16
#define MOTETRACE__TYPE_int32_t MOTETRACE__TYPE_i32
#define MOTETRACE__TYPE_int64_t MOTETRACE__TYPE_i64
#define MOTETRACE__TYPE__Bool MOTETRACE__TYPE_bool
#define MOTETRACE__TYPE_float MOTETRACE__TYPE_f32

/* f(name, value, the five above) for an argument. */
#define MOTETRACE__WITH(f, argument) MOTETRACE__SPLIT(f, MOTETRACE__OPEN argument)
#define MOTETRACE__SPLIT(f, ...) MOTETRACE__PARTS(f, __VA_ARGS__)
#define MOTETRACE__PARTS(f, name, type, ...) \
    MOTETRACE__APPLY(f, name, (__VA_ARGS__), MOTETRACE__TYPE_##type)
#define MOTETRACE__APPLY(f, ...) f(__VA_ARGS__)

#define MOTETRACE__SIZE(argument) MOTETRACE__WITH(MOTETRACE__SIZE_OF, argument)
#define MOTETRACE__SIZE_OF(name, value, size, ...) +(size)

/* Two arguments of one name make two constants of one name, which is an error. */
#define MOTETRACE__NAME(argument) MOTETRACE__WITH(MOTETRACE__NAME_OF, argument)
#define MOTETRACE__NAME_OF(name, ...) , give_each_argument_its_own_name_##name

#define MOTETRACE__SPELL(argument) MOTETRACE__WITH(MOTETRACE__SPELLING, argument)
#define MOTETRACE__SPELLING(name, value, size, type, kind, text, names) \
    #name ":" text MOTETRACE__SECOND(MOTETRACE__KEY_OF_##kind(name, #names), "", ) ","
#define MOTETRACE__KEY_OF_ENUM(name, type)       \
    , "\"\n.irp unit, 10000, 1000, 100, 10, 1\n" \
      ".byte 48 + .Lmotetrace_key_" type " / \\unit %% 10\n.endr\n.ascii \""
#define MOTETRACE__KEY_OF_BYTES(name, type) , "%[key_" #name "]]"

/* The same with only letters and digits, which the assembler can go through. */
#define MOTETRACE__PLAIN(argument) MOTETRACE__WITH(MOTETRACE__PLAINLY, argument)
#define MOTETRACE__PLAINLY(name, value, size, type, kind, ...) "_" #name #type #kind "%[key_" #name "]"

#define MOTETRACE__MIX_KEY(argument) MOTETRACE__WITH(MOTETRACE__MIXING_KEY, argument)
#define MOTETRACE__MIXING_KEY(name, value, size, type, kind, text, names) \
    MOTETRACE__SECOND(MOTETRACE__MIXED_##kind(#names), "", )
#define MOTETRACE__MIXED_ENUM(type) , ".set .Lhash, (.Lhash * 67 + .Lmotetrace_key_" type ") %% 65521\n"

#define MOTETRACE__KEY(argument) MOTETRACE__WITH(MOTETRACE__KEY_OPERAND, argument)
#define MOTETRACE__KEY_OPERAND(name, value, size, type, kind, text, names) \
    , [key_##name] "n"(MOTETRACE__SECOND(MOTETRACE__LENGTH_OF_##kind(size), MOTETRACE__KEY_OF(names), ))
#define MOTETRACE__LENGTH_OF_BYTES(size) , size

/* The compiler names this constant if it is missing. */
#define MOTETRACE__KEY_OF(type) use_MOTETRACE_ENUM_to_name_the_constants_of_##type

/* With no branch between this and the trace point, the assembler reads it first. */
#define MOTETRACE__DESCRIBE(argument) MOTETRACE__WITH(MOTETRACE__DESCRIBING, argument)
#define MOTETRACE__DESCRIBING(name, value, size, type, kind, text, names) __motetrace_describe_##names();

#define MOTETRACE__STORE(argument) MOTETRACE__WITH(MOTETRACE__STORING, argument)
#define MOTETRACE__STORING(name, value, size, type, kind, text, names) \
    (void)MOTETRACE__KEY_OF(names);                                    \
    MOTETRACE__STORE_##kind(size, type, value);
#define MOTETRACE__STORE_INTEGER(size, type, value) MOTETRACE__PUT(size, (uint32_t)(type)value)
#define MOTETRACE__STORE_ENUM MOTETRACE__STORE_INTEGER
#define MOTETRACE__STORE_TRUTH(size, type, value) MOTETRACE__PUT(1, !!value)
#define MOTETRACE__STORE_FLOAT(size, type, value) MOTETRACE__PUT(4, __motetrace_bits(value))
#define MOTETRACE__STORE_WIDE(size, type, value)               \
    {                                                          \
        uint64_t __motetrace_wide = (uint64_t)(type)value;     \
        MOTETRACE__PUT(4, (uint32_t)__motetrace_wide);         \
        MOTETRACE__PUT(4, (uint32_t)(__motetrace_wide >> 32)); \
    }
#define MOTETRACE__STORE_BYTES(size, type, value)                                             \
    if (__builtin_constant_p(MOTETRACE__ROOM(value)) && MOTETRACE__ROOM(value) < (size)) {    \
        __motetrace_too_few_bytes();                                                          \
    }                                                                                         \
    __motetrace_put_bytes(__motetrace_pairs, MOTETRACE__MEMORY, __motetrace_at, size, value); \
    __motetrace_at = (uint8_t)(__motetrace_at + (size))

/* The bytes behind a pointer, which is not evaluated. Where the optimiser cannot tell, it is the most. */
#define MOTETRACE__ROOM(pointer) __builtin_object_size(pointer, 0)
void __motetrace_too_few_bytes(void)
    __attribute__((error("bytes(N) reads past the end of its value; make N smaller")));

#define MOTETRACE__MEMORY (MOTETRACE__BYTES > 8 ? __motetrace_memory : (uint8_t *)0)
#define MOTETRACE__PUT(size, bits)                                                     \
    __motetrace_put(__motetrace_pairs, MOTETRACE__MEMORY, __motetrace_at, size, bits); \
    __motetrace_at = (uint8_t)(__motetrace_at + (size))

MOTETRACE__INLINE uint32_t __motetrace_bits(float value) {
    union {
        float value;
        uint32_t bits;
    } both;
    both.value = value;
    return both.bits;
}

/* Has a value worked out here. gcc would put that off until some of the registers are filled, and
 * then call a routine, such as for a division, that changes them. */
#define MOTETRACE__SETTLE(value) __asm__ __volatile__("" : "+r"(value))

/* These fold away, and leave each value in the registers r18 to r25, or in memory. */
MOTETRACE__INLINE void __motetrace_put_byte(uint16_t *pairs, uint8_t at, uint8_t byte) {
    MOTETRACE__SETTLE(byte);
    pairs[at / 2] |= at % 2 ? (uint16_t)byte << 8 : byte;
}

MOTETRACE__INLINE void __motetrace_put_pair(uint16_t *pairs, uint8_t at, uint16_t pair) {
    MOTETRACE__SETTLE(pair);
    if (at % 2) {
        /* With shifts, the compiler takes five times as long. */
        __asm__("mov %B0, %A1" : "+r"(pairs[at / 2]) : "r"(pair));
        __asm__("mov %A0, %B1" : "+r"(pairs[at / 2 + 1]) : "r"(pair));
    } else {
        pairs[at / 2] = pair;
    }
}

MOTETRACE__INLINE void __motetrace_put(uint16_t *pairs, uint8_t *memory, uint8_t at, uint8_t size,
                                      uint32_t bits) {
    if (memory) {
        __builtin_memcpy(memory + at, &bits, size);
    } else if (size == 1) {
        __motetrace_put_byte(pairs, at, (uint8_t)bits);
    } else if (size == 4 && at == 4) {
        /* Left to itself, gcc loads the value into r24 to r27, and then has to move it. */
        register uint32_t whole __asm__("r22") = bits;
        register uint16_t low __asm__("r22");
        register uint16_t high __asm__("r24");
        __asm__ __volatile__("" : "=r"(low), "=r"(high) : "r"(whole));
        pairs[2] = low;
        pairs[3] = high;
    } else {
        __motetrace_put_pair(pairs, at, (uint16_t)bits);
        if (size == 4) {
            __motetrace_put_pair(pairs, (uint8_t)(at + 2), (uint16_t)(bits >> 16));
        }
    }
}

#define MOTETRACE__PUT_ONE(index) \
    if (index < size)             \
        __motetrace_put_byte(pairs, (uint8_t)(at + index), ((const uint8_t *)bytes)[index])

MOTETRACE__INLINE void __motetrace_put_bytes(uint16_t *pairs, uint8_t *memory, uint8_t at,
                                            uint8_t size, const void *bytes) {
    if (memory) {
        __builtin_memcpy(memory + at, bytes, size);
        return;
    }
    /* A loop would not be unrolled for size. */
    MOTETRACE__PUT_ONE(0);
    MOTETRACE__PUT_ONE(1);
    MOTETRACE__PUT_ONE(2);
    MOTETRACE__PUT_ONE(3);
    MOTETRACE__PUT_ONE(4);
    MOTETRACE__PUT_ONE(5);
    MOTETRACE__PUT_ONE(6);
    MOTETRACE__PUT_ONE(7);
}

#ifdef __CPPCHECK__
/* Its preprocessor cannot follow the rest. */
#define MOTETRACE__POINT(phase, ...) ((void)0)
#else
#define MOTETRACE__POINT(phase, ...) \
    MOTETRACE__IF_SOUND(MOTETRACE__FILLED, __VA_ARGS__)(phase, __VA_ARGS__)
#endif

/* Fills in the options that the name leaves out. */
#define MOTETRACE__FILLED(phase, ...)                                                            \
    MOTETRACE__LAID_OUT(phase, __COUNTER__, MOTETRACE__OPTIONS(MOTETRACE__FIRST(__VA_ARGS__, )), \
                        __VA_ARGS__)
#define MOTETRACE__OPTIONS(head) MOTETRACE__JOIN(MOTETRACE__HEAD_, MOTETRACE__IS_LIST(head))(head)
#define MOTETRACE__HEAD_0(name) MOTETRACE__OPTIONS_0(name)
#define MOTETRACE__HEAD_1(head) MOTETRACE__JOIN(MOTETRACE__OPTIONS_, MOTETRACE__COUNT head) head
#define MOTETRACE__OPTIONS_0(name) name, info, none, MOTETRACE_IDS
#define MOTETRACE__OPTIONS_1(name, level) name, level, none, MOTETRACE_IDS
#define MOTETRACE__OPTIONS_2(name, level, group) name, level, group, MOTETRACE_IDS
#define MOTETRACE__OPTIONS_3(name, level, group, id) name, level, group, id
#define MOTETRACE__LAID_OUT(...) MOTETRACE__SITE(__VA_ARGS__)

#define MOTETRACE__IS_OFF(group) \
    MOTETRACE__SECOND(MOTETRACE__JOIN(MOTETRACE__OFF_, MOTETRACE_GROUP_##group), 0, )
#define MOTETRACE__OFF_0 , 1
#define MOTETRACE__GROUP(group) MOTETRACE__SECOND(MOTETRACE__NO_GROUP_##group, #group, )
#define MOTETRACE__NO_GROUP_none , ""

/* The size of the arguments. It is no enum, since nesC loses track of those in a generic module. */
#define MOTETRACE__BYTES ((int)sizeof(__motetrace_sized) - 1)

#define MOTETRACE__SITE(phase, counter, name, level, group, id, ...)                               \
    do {                                                                                           \
        typedef char __motetrace_sized[1 MOTETRACE__EACH(MOTETRACE__SIZE, __VA_ARGS__)];           \
        enum { __motetrace_arguments MOTETRACE__EACH(MOTETRACE__NAME, __VA_ARGS__) };              \
        MOTETRACE__CHECK_NAME(#name);                                                              \
        MOTETRACE__CHECK(MOTETRACE__BYTES <= 32, arguments_may_take_32_bytes,                      \
                         "the arguments may take 32 bytes; move some to a second trace point");    \
        if (MOTETRACE__LEVEL_##level >= MOTETRACE__WORD(LEVEL) && !MOTETRACE__IS_OFF(group)) {     \
            uint16_t __motetrace_pairs[4] = {0, 0, 0, 0};                                          \
            uint8_t __motetrace_memory[MOTETRACE__BYTES > 8 ? MOTETRACE__BYTES : 1];               \
            uint8_t __motetrace_at = MOTETRACE__BYTES > 8 ? 0 : 8 - MOTETRACE__BYTES;              \
            MOTETRACE__HEED_GROUP(group)                                                           \
            MOTETRACE__EACH(MOTETRACE__STORE, __VA_ARGS__)                                         \
            (void)__motetrace_at;                                                                  \
            MOTETRACE__EACH(MOTETRACE__DESCRIBE, __VA_ARGS__)                                      \
            MOTETRACE__EMIT(phase, MOTETRACE__LEVEL_##level - 1, id, #name, MOTETRACE__GROUP(group), \
                            "" MOTETRACE__EACH(MOTETRACE__SPELL, __VA_ARGS__),                     \
                            MOTETRACE__HASH(#name #group MOTETRACE__EACH(MOTETRACE__PLAIN, __VA_ARGS__)) \
                                MOTETRACE__EACH(MOTETRACE__MIX_KEY, __VA_ARGS__),                  \
                            MOTETRACE__QUOTED(.Lmotetrace name __LINE__ counter __FILE__),         \
                            (MOTETRACE__EACH(MOTETRACE__KEY, __VA_ARGS__)))                        \
        }                                                                                          \
    } while (0)

/* In quotes, the assembler takes any text for a symbol. */
#define MOTETRACE__QUOTED(words) MOTETRACE__TEXT(MOTETRACE__TEXT(words))

/* Only a call of motetrace_init defines this symbol, so the linker says what is missing. */
#ifdef NESC
#define MOTETRACE__STARTED "add_MotetraceC_to_the_components_of_a_configuration"
#else
#define MOTETRACE__STARTED "call_motetrace_init_before_the_first_trace_point"
#endif

#define MOTETRACE__FLASH_short ".trampolines"
#define MOTETRACE__FLASH_long ".trampolines.motetrace"
#define MOTETRACE__LIMIT_short ".reloc ., R_AVR_NONE, __motetrace_check_short_ids\n"
#define MOTETRACE__LIMIT_long ""
#define MOTETRACE__FIRST_short ""
#define MOTETRACE__FIRST_long " + 0xF000"
#define MOTETRACE__JUMP_short(symbol) MOTETRACE__RECORD("0")
#define MOTETRACE__JUMP_long(symbol) "ldi r27, hi8(" symbol " + 0xF000)\n" MOTETRACE__RECORD("1")
#define MOTETRACE__RECORD(is_long) \
    MOTETRACE__IN_ITS_FORM(is_long, "call __motetrace_record_" is_long "_%[size]")

/* Mixes letters and digits into .Lhash. C cannot hash a string at compile time. */
#define MOTETRACE__HASH(text)                                                         \
    ".irpc character, " text "\n"                                                     \
    ".set .Lhash, .Lhash * 67 %% 65521\n"                                             \
    ".set .Lcode, 0\n"                                                                \
    ".irpc letter, _0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\n" \
    ".set .Lcode, .Lcode + 1\n"                                                       \
    ".ifc \\character, \\letter\n"                                                    \
    ".set .Lhash, (.Lhash + .Lcode) %% 65521\n"                                       \
    ".endif\n.endr\n.endr\n"

/* The compiler may copy a trace point, so .ifndef describes it only once. Link-time optimisation
 * joins files, so the symbol names the file. */
#define MOTETRACE__EMIT(phase, level, id, name, group, arguments, hash, symbol, keys)              \
    {                                                                                              \
        __asm__ __volatile__(                                                                      \
            ".ifndef " symbol "\n"                                                                 \
            ".set .Lhash, " MOTETRACE__TEXT(__LINE__) " * 16 + %[rank] * 3 + " #phase "\n"         \
            hash                                                                                   \
            ".pushsection " MOTETRACE__FLASH_##id ",\"a\",@progbits\n"                             \
            "7: .byte %[size], .Lhash & 255, .Lhash >> 8\n"                                        \
            ".section motetrace_" #id ",\"\",@progbits\n" MOTETRACE__LIMIT_##id                    \
            symbol ": .reloc ., R_AVR_NONE, 7b\n"                                                  \
            ".reloc ., R_AVR_NONE, 8f\n"                                                           \
            ".byte " MOTETRACE__STARTED "\n"                                                       \
            ".section .motetrace,\"\",@progbits\n"                                                 \
            "8: .short 0x0101, 9f - 8b - 4, " symbol MOTETRACE__FIRST_##id "\n"                    \
            ".byte %[size], .Lhash & 255, .Lhash >> 8, " #phase ", %[rank]\n"                      \
            ".long " MOTETRACE__TEXT(__LINE__) "\n"                                                \
            ".asciz \"" name "\", \"" group "\", " MOTETRACE__TEXT(__FILE__) "\n"                  \
            ".ascii \"" arguments "\"\n.byte 0\n"                                                  \
            "9: .popsection\n.endif"                                                               \
            :                                                                                      \
            : [size] "n"(MOTETRACE__BYTES), [rank] "n"(level)MOTETRACE__OPEN keys);                \
        MOTETRACE__CALL("ldi r26, lo8(" symbol ")\n" MOTETRACE__JUMP_##id(symbol))                 \
    }

#define MOTETRACE__PAIR(index, place) \
    register uint16_t __motetrace_pair##index __asm__(place) = __motetrace_pairs[index]
#define MOTETRACE__HALF(index, place) \
    register uint8_t __motetrace_pair##index __asm__(place) = (uint8_t)(__motetrace_pairs[index] >> 8)
#define MOTETRACE__CONSTANT [size] "n"(MOTETRACE__BYTES), [timer] "n"(MOTETRACE__TIMER_COUNT)
#define MOTETRACE__ASM(text, ...) \
    __asm__ __volatile__(text : : __VA_ARGS__ : "r26", "r27", "r30", "r31", "memory")
#define MOTETRACE__CALL_3(text) MOTETRACE__ASM(text, MOTETRACE__CONSTANT, "r"(__motetrace_pair3))
#define MOTETRACE__CALL_2(text) \
    MOTETRACE__PAIR(3, "r24");  \
    MOTETRACE__ASM(text, MOTETRACE__CONSTANT, "r"(__motetrace_pair2), "r"(__motetrace_pair3))
#define MOTETRACE__CALL_1(text) \
    MOTETRACE__PAIR(2, "r22");  \
    MOTETRACE__PAIR(3, "r24");  \
    MOTETRACE__ASM(text, MOTETRACE__CONSTANT, "r"(__motetrace_pair1), "r"(__motetrace_pair2), "r"(__motetrace_pair3))
#define MOTETRACE__CALL_0(text)                                                               \
    MOTETRACE__PAIR(1, "r20");                                                                \
    MOTETRACE__PAIR(2, "r22");                                                                \
    MOTETRACE__PAIR(3, "r24");                                                                \
    MOTETRACE__ASM(text, MOTETRACE__CONSTANT, "r"(__motetrace_pair0), "r"(__motetrace_pair1), \
                   "r"(__motetrace_pair2), "r"(__motetrace_pair3))
#define MOTETRACE__CALL_FROM(index, low, high, text) \
    if (MOTETRACE__BYTES == 7 - 2 * index) {         \
        MOTETRACE__HALF(index, high);                \
        MOTETRACE__CALL_##index(text);               \
    }                                                \
    if (MOTETRACE__BYTES == 8 - 2 * index) {         \
        MOTETRACE__PAIR(index, low);                 \
        MOTETRACE__CALL_##index(text);               \
    }

/* Only one of these is compiled. */
#define MOTETRACE__CALL(text)                                                      \
    if (MOTETRACE__BYTES == 0) {                                                   \
        MOTETRACE__ASM(text, MOTETRACE__CONSTANT);                                 \
    }                                                                              \
    MOTETRACE__CALL_FROM(3, "r24", "r25", text)                                    \
    MOTETRACE__CALL_FROM(2, "r22", "r23", text)                                    \
    MOTETRACE__CALL_FROM(1, "r20", "r21", text)                                    \
    MOTETRACE__CALL_FROM(0, "r18", "r19", text)                                    \
    if (MOTETRACE__BYTES > 8) {                                                    \
        register uint8_t *__motetrace_address __asm__("r24") = __motetrace_memory; \
        __asm__ __volatile__(text                                                  \
                             : "+r"(__motetrace_address)                           \
                             : MOTETRACE__CONSTANT                                 \
                             : "r26", "r27", "r30", "r31", "memory");              \
    }

#ifdef __cplusplus
#define MOTETRACE__GUARD(guard, head)                                                          \
    struct MOTETRACE__JOIN(guard, _t) {                                                        \
        __attribute__((always_inline, no_instrument_function)) ~MOTETRACE__JOIN(guard, _t)() { \
            MOTETRACE_EXIT(head);                                                              \
        }                                                                                      \
    } guard
#else
#define MOTETRACE__GUARD(guard, head)                                                   \
    inline __attribute__((always_inline, no_instrument_function)) void MOTETRACE__JOIN( \
        guard, _end)(char *__motetrace_guard) {                                         \
        (void)__motetrace_guard;                                                        \
        MOTETRACE_EXIT(head);                                                           \
    }                                                                                   \
    char guard __attribute__((cleanup(MOTETRACE__JOIN(guard, _end)), unused))
#endif

/* An enum has an entry for each constant, which is emitted where the enum is traced. The compiler
 * mixes the values into its key, and the assembler the names. */
#define MOTETRACE__ENUM(type, ...)                                                                 \
    enum {                                                                                         \
        MOTETRACE__KEY_OF(type) = MOTETRACE__EACH(MOTETRACE__BEGIN, , __VA_ARGS__) 1L              \
            MOTETRACE__EACH(MOTETRACE__MIX, , __VA_ARGS__)                                         \
    };                                                                                             \
    MOTETRACE__INLINE void __motetrace_describe_##type(void) {                                     \
        MOTETRACE__NAME_KEY(MOTETRACE__KEY_OF(type), #type,                                        \
                            "" MOTETRACE__EACH(MOTETRACE__CONSTANT_TEXT, , __VA_ARGS__));          \
        MOTETRACE__EACH(MOTETRACE__VARIANT, , __VA_ARGS__)                                         \
    }                                                                                              \
    enum { motetrace_described_##type }
#define MOTETRACE__CONSTANT_TEXT(constant) "_" #constant
#define MOTETRACE__NAME_KEY(values, type, names)                       \
    __asm__ __volatile__(".set .Lhash, %0\n" MOTETRACE__HASH(names)    \
                         ".set .Lmotetrace_key_" type ", .Lhash\n"     \
                         ".set .Lis_new, 0\n"                          \
                         ".ifndef .Lmotetrace_%0" names "\n"           \
                         ".set .Lmotetrace_%0" names ", 1\n"           \
                         ".set .Lis_new, 1\n.endif"                    \
                         :                                             \
                         : "n"(values))
#define MOTETRACE__BEGIN(constant) ((
#define MOTETRACE__MIX(constant) *263 + (uint8_t)(constant) * 67L) % 32749)
#define MOTETRACE__VARIANT(constant)                                                               \
    MOTETRACE__CHECK((long)(constant) >= 0 && (long)(constant) <= 255, constants_are_from_0_to_255, \
                     "a constant is not from 0 to 255; trace this enum as an i16");                \
    __asm__ __volatile__(".if .Lis_new\n"                                                          \
                         ".pushsection .motetrace,\"\",@progbits\n"                                \
                         ".short 0x0201, 9f - 8f\n"                                                \
                         "8: .short .Lhash, 0\n"                                                   \
                         ".byte 0, %0\n"                                                           \
                         ".asciz \"" #constant "\"\n"                                              \
                         "9: .popsection\n.endif"                                                  \
                         :                                                                         \
                         : "n"((int)(constant)));

enum { MOTETRACE__KEY_OF(none) };
MOTETRACE__INLINE void __motetrace_describe_none(void) {}

#endif
