/* The nodes are numbered along the path: the cluster with its head last, the forwarders, the base. */
enum { T = 3, HEAD = T + 1, FORWARDERS = 8, BASE = HEAD + FORWARDERS + 1 };

enum { AM_HELLO = 1, AM_VOTE, AM_DATA };

/* The head asks a member what it senses. */
typedef struct {
  uint16_t src;
} helloMsg;

/* The member's reading, endorsed for the base station and for the node T + 1 hops on. */
typedef struct {
  uint16_t src, ev, forBase, forHop;
} voteMsg;

/* The report. forHop[0] is for the node that gets it, and the others for those that follow. */
typedef struct {
  uint16_t ev, forBase[T + 1], forHop[T + 1];
} dataMsg;

/* These stand for keys that are loaded before the motes go out. A node shares the first with the
 * base station, and the second with the node T + 1 hops on. */
static inline uint16_t baseKeyOf(uint16_t node) { return 1000 + node; }
static inline uint16_t hopKeyOf(uint16_t node) { return 2000 + node; }

/* A toy in the place of a real MAC. The annotation has the verifier take it to be perfect. */
static inline uint16_t mac(uint16_t key, uint16_t value) { return (value ^ key) * 40503U + key; }
