/* What the components for CTP share. Not for applications. */
#ifndef MOTETRACE_CTP_H
#define MOTETRACE_CTP_H

#ifdef MOTETRACE__NO_CTP
#error "this needs CTP; add TinyOS's lib/net, lib/net/ctp and lib/net/4bitle to CFLAGS with -I, and start CollectionC"
#endif

#include "Ctp.h"
#include "CtpDebugMsg.h"

/* CTP's hooks give a packet's origin and not its collection id. So the trace's packets, whose payload
 * names their node, state an origin from here up, by which each node on their way can tell them. */
enum { MOTETRACE_FIRST_ORIGIN = 0xFF00 };

#endif
