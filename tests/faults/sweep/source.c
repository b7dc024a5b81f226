int size(void);
int size(void) { return sizeof(struct demo); }
