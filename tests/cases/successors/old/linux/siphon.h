void siphon_start(void);
