int demo_moved(void);
