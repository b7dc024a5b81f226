void valve_open(void);
