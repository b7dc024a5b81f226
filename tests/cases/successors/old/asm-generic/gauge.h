int gauge_read(void);
void gauge_write(int value);
