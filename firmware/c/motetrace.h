/* Trace points for C, C++ and nesC on the AVR. Link motetrace.S, with -Wl,--gc-sections.
 *
 *     MOTETRACE(boot);
 *     MOTETRACE(send, (seq, u16, packet->seq), (parent, u8, route.parent));
 *     MOTETRACE((retry, debug, radio), (left, u8, left));
 *
 * The name can be (name, level), (name, level, group) or (name, level, group, short or long); the
 * group `none` is none. Each argument is (name, type, value), where the type is u8 to u64, i8 to
 * i64, bool, f32, bytes(N) or enum(TYPE). Together they may take 32 bytes.
 *
 * A trace point below MOTETRACE_LEVEL, or in a group G with MOTETRACE_GROUP_G defined as 0, makes
 * no code and does not evaluate its arguments. With MOTETRACE_FORM defined as inline, a trace point
 * takes fewer cycles and more flash. Names with two underscores are not for users. */
#ifndef MOTETRACE_H
#define MOTETRACE_H

#ifndef __AVR__
#error "motetrace.h is for the AVR; compile with avr-gcc, or keep trace points out of this build"
#endif

#include <stddef.h>
#include <stdint.h>

#include "motetrace_settings.h"
#include "motetrace_site.h"
#include "motetrace_steering.h"

/* Records an event. */
#define MOTETRACE(...) MOTETRACE__POINT(0, __VA_ARGS__)

/* Begin and end a span. */
#define MOTETRACE_ENTER(...) MOTETRACE__POINT(1, __VA_ARGS__)
#define MOTETRACE_EXIT(...) MOTETRACE__POINT(2, __VA_ARGS__)

/* Begins a span that ends with the block, however that is left. Not for nesC. */
#ifdef NESC
#define MOTETRACE_SCOPE(...) MOTETRACE__CHECK(0, in_nesC_write_MOTETRACE_ENTER_and_MOTETRACE_EXIT, "")
#else
#define MOTETRACE_SCOPE(...)                                        \
    /* After an `if` with no braces, this is an error in C. */      \
    enum { MOTETRACE__JOIN(__motetrace_scope, __COUNTER__) };       \
    MOTETRACE_ENTER(__VA_ARGS__);                                   \
    MOTETRACE__GUARD(MOTETRACE__JOIN(__motetrace_span, __COUNTER__), MOTETRACE__FIRST(__VA_ARGS__, ))
#endif

/* Keeps the compiler from moving arithmetic on this variable past here, and so out of a span. */
#define MOTETRACE_KEEP(variable) MOTETRACE__SETTLE(variable)

/* At file scope: names up to 32 constants from 0 to 255, for arguments of the type enum(TYPE). */
#define MOTETRACE_ENUM(type, ...) MOTETRACE__ENUM(type, __VA_ARGS__)

/* With MOTETRACE_STEERING=on, these let a command set a static variable, or call a function that has
 * parameters of these types. They make no code, and can stand in any function that is linked.
 *
 *     MOTETRACE_VARIABLE(period, u16, settings.period);
 *     MOTETRACE_HANDLER(restart, bool, u16);
 *
 * A safe point runs the action that waits for it, or for any. Without steering it makes no code. */
#ifdef __CPPCHECK__
#define MOTETRACE_VARIABLE(name, type, variable) ((void)&(variable))
#define MOTETRACE_HANDLER(...) ((void)0)
#define MOTETRACE_SAFE_POINT(name) ((void)0)
#else
#define MOTETRACE_VARIABLE(name, type, variable) MOTETRACE__VARIABLE(name, type, variable)
#define MOTETRACE_HANDLER(...) MOTETRACE__HANDLER(MOTETRACE__FIRST(__VA_ARGS__, ), __VA_ARGS__)
#define MOTETRACE_SAFE_POINT(name) MOTETRACE__SAFE_POINT(MOTETRACE__TEXT(name))
#endif

#ifdef __cplusplus
extern "C" {
#endif

extern const volatile uint16_t MOTETRACE_NODE_ID;
extern volatile uint8_t __motetrace_reset_flags;
extern volatile uint8_t __motetrace_action_waits;
void __motetrace_init(void);
void __motetrace_request(uint8_t flags);
void __motetrace_seize(void);
void __motetrace_trigger(void);
void __motetrace_flush(void);
int16_t __motetrace_peek(uint8_t flags);
void __motetrace_take(void);
uint8_t __motetrace_pending(void);
uint8_t __motetrace_packet(void *payload, uint8_t size);
uint8_t __motetrace_may_resend(void);
uint8_t __motetrace_relay(const void *packet, uint8_t length);
uint8_t __motetrace_deepest_sleep(void);
void __motetrace_receive(uint8_t byte);
void __motetrace_obey(const void *safe_point);
void __motetrace_record_bytes(const void *bytes, uint8_t length, uint8_t kind, uint8_t channel);

#ifndef NESC
/* With MOTETRACE_CLOCK=function, the application defines this: a count that rises by
 * MOTETRACE_CLOCK_HZ a second and never goes back. It is called with interrupts off. */
uint16_t motetrace_clock(void) __attribute__((no_instrument_function, used));
#endif

#ifdef __cplusplus
}
#endif

#define MOTETRACE__ANNOUNCE 3
#define MOTETRACE__HURRIED 4
#define MOTETRACE__TEXT_RECORD 0xFC

/* Starts tracing. Records leave once interrupts are enabled; earlier ones count as dropped. */
MOTETRACE__INLINE void motetrace_init(void) {
    __asm__ __volatile__(".weak " MOTETRACE__STARTED "\n.set " MOTETRACE__STARTED ", 0");
    __motetrace_init();
}

/* MOTETRACE_NODE, unless `motetrace flash` or the simulator has patched it. */
MOTETRACE__INLINE uint16_t motetrace_node_id(void) { return MOTETRACE_NODE_ID; }

/* MCUSR as motetrace_init found it. That clears it, so that each boot has its own flags. */
MOTETRACE__INLINE uint8_t motetrace_reset_flags(void) { return __motetrace_reset_flags; }

/* Runs the drain. With MOTETRACE_COMPARE=none, call it about each 10 ms from any context. */
MOTETRACE__INLINE void motetrace_service(void) { __motetrace_request(0); }

/* Has the flight recorder send what it holds. It returns at once, and is safe in an interrupt. */
MOTETRACE__INLINE void motetrace_trigger(void) { __motetrace_trigger(); }

/* For a failed assertion: disables interrupts, and makes the next flush work even in a handler
 * that has interrupted the drain. The caller must never return. */
MOTETRACE__INLINE void motetrace_begin_panic(void) { __motetrace_seize(); }

typedef enum {
    MOTETRACE_NOT_YET, /* Enable interrupts and ask again. */
    MOTETRACE_IDLE,
    MOTETRACE_POWER_SAVE /* Only with MOTETRACE_CLOCK=crystal. */
} motetrace_sleep_t;

/* The deepest sleep that costs the trace nothing. Ask before each, with interrupts off. */
MOTETRACE__INLINE motetrace_sleep_t motetrace_deepest_sleep(void) {
    return (motetrace_sleep_t)__motetrace_deepest_sleep();
}

#if MOTETRACE__POLLED

/* Takes the next byte for the host, or gives -1 if none is due. Call it from one context only. */
MOTETRACE__INLINE int16_t motetrace_next_byte(void) {
    int16_t next = __motetrace_peek(0);
    if (next >= 0) {
        __motetrace_take();
    }
    return next;
}

/* Gives the library a byte that has come from the host, from one context only. Without steering it
 * does nothing. */
MOTETRACE__INLINE void motetrace_receive(uint8_t byte) {
#if MOTETRACE__STEERS
    __motetrace_receive(byte);
#else
    (void)byte;
#endif
}

/* Whether records wait or a frame is under way. If not, motetrace_service is needed only before
 * half of the clock's 16 bits have passed. */
MOTETRACE__INLINE uint8_t motetrace_is_pending(void) { return __motetrace_pending() != 0; }

/* Gives `send` all that was traced before the call. */
MOTETRACE__FUNCTION void motetrace_flush_to(void (*send)(uint8_t)) {
    /* Interrupts could refill the ring for ever. This is more than a full one takes on the wire. */
    uint16_t most = 4 * MOTETRACE_RING + 400;
    int16_t next;
    __motetrace_trigger();
    __motetrace_request(MOTETRACE__ANNOUNCE | MOTETRACE__HURRIED);
    while (most-- > 0 && (next = __motetrace_peek(MOTETRACE__HURRIED)) >= 0) {
        send((uint8_t)next);
        __motetrace_take();
    }
}

#else

/* Waits until all that was traced before the call has left the UART. */
MOTETRACE__INLINE void motetrace_flush(void) { __motetrace_flush(); }

#endif

#if MOTETRACE__RADIO

/* The least room that a packet needs, and the most that it takes. */
#define MOTETRACE_MIN_PACKET 20
#define MOTETRACE_MAX_PACKET 120

/* Writes a packet for the base station, if one is due, and gives its length or 0. Call it when there
 * is a route and the application has nothing to send, and always with the same size. */
MOTETRACE__INLINE uint8_t motetrace_next_packet(void *payload, uint8_t size) {
    return __motetrace_packet(payload, size);
}

/* Takes a turn from the budget, if one is due, to send again a packet that did not get through. */
MOTETRACE__INLINE uint8_t motetrace_may_resend(void) { return __motetrace_may_resend(); }

/* On a base station: queues another node's packet for motetrace_next_byte, and from its context.
 * Gives 0 if there is no room for it now. */
MOTETRACE__INLINE uint8_t motetrace_relay(const void *packet, uint8_t length) {
    return __motetrace_relay(packet, length);
}

#endif

/* Collects text, 32 bytes for a record. It starts as all zeros. */
typedef struct {
    uint8_t length;
    char text[32];
} motetrace_writer_t;

/* Adds a character. The host shows a line when it ends with \n. */
MOTETRACE__FUNCTION void motetrace_put(motetrace_writer_t *writer, char character) {
    writer->text[writer->length++] = character;
    if (character == '\n' || writer->length == sizeof writer->text) {
        __motetrace_record_bytes(writer->text, writer->length, MOTETRACE__TEXT_RECORD, 0);
        writer->length = 0;
    }
}

/* Records text as it is. */
MOTETRACE__FUNCTION void motetrace_write_text(const char *text, size_t length) {
    while (length > 0) {
        uint8_t piece = (uint8_t)(length < 32 ? length : 32);
        __motetrace_record_bytes(text, piece, MOTETRACE__TEXT_RECORD, 0);
        text += piece;
        length -= piece;
    }
}

#if defined(ARDUINO) && defined(__cplusplus)
#include <Print.h>

/* In place of Serial: print and println go into the trace. */
class MotetracePrint : public Print {
  public:
    using Print::write;
    size_t write(uint8_t character) override {
        motetrace_put(&writer, static_cast<char>(character));
        return 1;
    }

  private:
    motetrace_writer_t writer = {};
};
#endif

#endif
