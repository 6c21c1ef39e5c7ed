/* Each CHECK holds on the AVR. */

typedef struct { uint8_t a; uint32_t b; uint16_t *c; } loose_t;
typedef union { uint16_t word; uint8_t bytes[2]; struct { uint8_t low : 3, middle : 6; int8_t high : 7; } bits; } overlay_t;
typedef struct { int16_t x, y; } point_t;
enum big { HUGE = 70000 };

static const point_t corners[] = { {1, 2}, [2] = {.y = 5} };
static const uint32_t squares[] = { 0, 1, 4, 9, 16, 25, 36, 49, 64, 81 };
static inline point_t flipped(point_t it) { point_t other = { it.y, it.x }; it.x = 0; return other; }
static inline int twice(int value) { return 2 * value; }

static inline int pick(int value) {
  int result = 0;
  switch (value) {
    case 1: result += 1;
    case 2 ... 4: result += 2; break;
    default: goto out;
  }
  do { if (result == 3) continue; result *= 10; } while (0);
out:
  return result;
}

void cases(void) {
  uint8_t byte = 200, list[] = "ab";
  uint16_t word = 40000, *pointer = &word;
  int16_t negative = -7;
  overlay_t overlay;
  point_t point = { 3, 4 };
  char braced[] = { "a\e" };
  struct { union { uint8_t a, b; }; uint8_t c; uint32_t d : 16; } mixed = { {1}, 2, 1 };
  point_t twiceSet[1] = { [0] = {1, 2}, [0] = {.x = 3} };
  int (*function)(int) = twice;

  CHECK(sizeof(int) == 2 && sizeof(long) == 4 && sizeof(long long) == 8 && sizeof(void *) == 2);
  CHECK(sizeof(loose_t) == 7 && offsetof(loose_t, c) == 5 && sizeof(enum big) == 4 && sizeof list == 3);
  CHECK(sizeof 32767 == 2 && sizeof 32768 == 4 && sizeof 0x8000 == 2 && sizeof 'a' == 2);
  CHECK(byte + byte == 400 && (uint8_t)(byte + byte) == 144 && ~byte == -201 && (int8_t)byte == -56);
  CHECK(word + word == 14464 && (uint32_t)word + word == 80000 && word * 2L == 80000 && (word << 1) == 14464);
  CHECK(negative > word && negative < (int32_t)word && negative < byte && (word > 0 ? negative : word) == 65529);
  CHECK(negative / 2 == -3 && negative % 2 == -1 && negative >> 1 == -4 && (uint16_t)negative >> 1 == 32764);
  CHECK(0xFFFFFFFFFFFFFFFFULL / word > 1 && (uint64_t)negative > 0 && '\xff' == -1);
  CHECK(byte++ == 200 && (byte += 100) == 45 && --byte == 44 && (byte <<= 3) == 96);

  overlay.word = 0x1234;
  CHECK(overlay.bytes[0] == 0x34 && overlay.bits.low == 4 && overlay.bits.middle == 6 && sizeof overlay == 2);
  overlay.bits.high = -1;
  overlay.bits.low += 5;
  CHECK(overlay.bits.low == 1 && overlay.bits.middle == 6 && overlay.bits.high < 0 && overlay.bits.low - 2 < 0);

  CHECK(flipped(point).x == 4 && point.x == 3 && function(4) == 8 && (*function)(5) == 10);
  CHECK(sizeof corners == 12 && corners[2].y == 5 && corners[1].x == 0 && &corners[2] - corners == 2);
  CHECK(*pointer == 40000 && (uint8_t *)(pointer + 1) - (uint8_t *)pointer == 2 && *(list + 1) == 'b');
  CHECK(sizeof braced == 3 && braced[1] == 27 && mixed.c == 2 && (mixed.d - 2) / 2 == 32767 && twiceSet[0].y == 0);
  CHECK(sizeof squares == 40 && squares[9] == 81);
  CHECK(pick(1) == 3 && pick(3) == 20 && pick(9) == 0);
}
