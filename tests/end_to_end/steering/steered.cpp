#include "steered.c"
