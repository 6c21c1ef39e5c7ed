/** Trace points do nothing in the verifier. */
configuration MotetraceC {}
implementation {}
