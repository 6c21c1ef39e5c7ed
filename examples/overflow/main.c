#include "../micaz/micaz.h"
#include "link.h"

int main(void) {
    micaz_start();
    if (motetrace_node_id() == RECEIVER) run_receiver();
    else run_sender();
}
