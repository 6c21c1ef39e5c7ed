#include "Dissemination.h"

interface Chain {
  /** Whether the chunk belongs at that place of the stored image. The page before it must be held. */
  command bool verify(uint8_t page, uint8_t index, const chunk_t *chunk);
  command digest_t digest(const chunk_t *chunk);
}
