/* examples/scheduler/scheduler.lts with N = 14: one process, a byte for each cycler, and a d_step
   for each move of the product. */

#define N 14

#define IDLE 0
#define READY 1
#define RUNNING 2
#define FINISHED 3 /* and has yet to pass the token on */
#define PASSED 4   /* and has yet to finish */

byte c0 = READY, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13;
/* The property IN_TURN. It follows from the cyclers' states, and so adds none. */
byte turn;

#define CYCLER(number, own, next) \
    :: d_step { own == READY -> assert(turn == number); turn = (number + 1) % N; own = RUNNING } \
    :: d_step { own == RUNNING -> own = FINISHED } \
    :: d_step { own == PASSED -> own = IDLE } \
    :: d_step { own == RUNNING && next == IDLE -> own = PASSED; next = READY } \
    :: d_step { own == FINISHED && next == IDLE -> own = IDLE; next = READY }

active proctype scheduler() {
    do
    CYCLER(0, c0, c1)
    CYCLER(1, c1, c2)
    CYCLER(2, c2, c3)
    CYCLER(3, c3, c4)
    CYCLER(4, c4, c5)
    CYCLER(5, c5, c6)
    CYCLER(6, c6, c7)
    CYCLER(7, c7, c8)
    CYCLER(8, c8, c9)
    CYCLER(9, c9, c10)
    CYCLER(10, c10, c11)
    CYCLER(11, c11, c12)
    CYCLER(12, c12, c13)
    CYCLER(13, c13, c0)
    od
}
