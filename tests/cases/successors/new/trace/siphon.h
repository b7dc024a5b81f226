void trace_siphon(void);
